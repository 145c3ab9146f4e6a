"""The API's JSON parser, pagination and error answers."""

import json
import re
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext
from rest_framework import serializers
from rest_framework.exceptions import ParseError
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import JSONParser
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.pages.stale import Stale
from annotator.pages.tags import message
from annotator.text.messages import InputError

if TYPE_CHECKING:  # it imports this module, for the pagination
    from rest_framework.generics import GenericAPIView


class TextJSONParser(JSONParser):
    """JSON can spell a NUL and half a surrogate pair, which can be neither stored nor quoted in an answer."""

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            data = super().parse(*args, **kwargs)
            text = json.dumps(data, ensure_ascii=False)
        except RecursionError:
            raise ParseError(gettext("The JSON is nested too deeply.")) from None
        if re.search(r"\\u0000|[\ud800-\udfff]", text.replace("\\\\", "")):
            raise ParseError(gettext("The request holds a NUL or a broken character."))
        return data


class Pagination(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def page_answer(view: "GenericAPIView[Any]", rows: Any) -> Response:
    """One page of rows other than the view's own, through its serializer."""
    return view.get_paginated_response(view.get_serializer(view.paginate_queryset(rows), many=True).data)


class MessageField(serializers.CharField):
    """A stored `Message` as text in the caller's language."""

    def to_representation(self, value: Any) -> str:
        return message(value)


def handle_exception(exception: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(exception, InputError):
        return Response({"detail": exception.message.render(gettext)}, status=400)
    return exception_handler(exception, context)


class VersionField(serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        kwargs["help_text"] = "The stored version that this change started from."
        super().__init__(min_value=0, max_value=2**63 - 1, required=False, allow_null=True, **kwargs)


class VersionSerializer(serializers.Serializer[Any]):
    version = VersionField()


class ConflictSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()
    current = serializers.DictField(help_text="What is stored.")
    version = serializers.IntegerField(help_text="Send this to replace it.")
    author = serializers.CharField()
    lines = serializers.ListField(child=serializers.CharField(), help_text="What is stored, for a person to read.")
    is_repeat = serializers.BooleanField(help_text="It is the caller's own, and says the same.")


def conflict_data(stale: Stale, current: dict[str, Any]) -> dict[str, Any]:
    known = {"version": stale.version, "author": stale.author, "lines": stale.theirs, "is_repeat": stale.is_repeat}
    return {"detail": stale.message.render(gettext), "current": current, **known}
