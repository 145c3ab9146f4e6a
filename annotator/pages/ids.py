"""Ids as they arrive from outside, kept within what a database can compare."""

import re
from typing import Any

import django_filters
from django import forms
from django.http import QueryDict
from rest_framework import serializers

LARGEST_ID = 2**63 - 1


class IdField(serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=0, max_value=LARGEST_ID, **kwargs)


class IdFilter(django_filters.NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, min_value=0, max_value=LARGEST_ID, **kwargs)


def ids_in(query: QueryDict, name: str) -> list[int]:
    """Each value may be several ids with commas between. Malformed ones are left out."""
    parts = (part for value in query.getlist(name) for part in value.split(","))
    return [int(part) for part in parts if re.fullmatch("[0-9]{1,18}", part)]


def id_in(query: QueryDict, name: str) -> int:
    """Zero, which no row has, when it is missing or malformed."""
    return next(iter(ids_in(query, name)), 0)
