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
