"""The API's pagination and error answers."""

from typing import Any

from django.utils.translation import gettext
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.pages.tags import message
from annotator.text.messages import InputError


class Pagination(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class MessageField(serializers.CharField):
    """A stored `Message` as text in the caller's language."""

    def to_representation(self, value: Any) -> str:
        return message(value)


def handle_exception(exception: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(exception, InputError):
        return Response({"detail": exception.message.render(gettext)}, status=400)
    return exception_handler(exception, context)
