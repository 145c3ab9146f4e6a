from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.exports.changes import changes_after
from annotator.exports.models import EntryChange
from annotator.projects.access import ProjectAPI
from annotator.projects.permissions import Can


class ChangesQuery(serializers.Serializer[None]):
    after = serializers.CharField(default="", allow_blank=True, help_text="The last answer's `cursor`.")
    page_size = serializers.IntegerField(default=100, min_value=1, max_value=1000)


class EntryChangeSerializer(serializers.Serializer[None]):
    id = serializers.IntegerField(help_text="The entry's.")
    action = serializers.ChoiceField(EntryChange.Action.values)
    entry = serializers.DictField(allow_null=True, help_text="As the JSON Lines export has it. Null for a removal.")


class FeedSerializer(serializers.Serializer[None]):
    results = EntryChangeSerializer(many=True)
    cursor = serializers.CharField()
    more = serializers.BooleanField()


class Feed(ProjectAPI):
    needs = needs_to_write = Can.EXPORT

    @extend_schema(parameters=[ChangesQuery], responses=FeedSerializer)
    def get(self, request: Request) -> Response:
        """Every entry that was added, changed or removed, in order."""
        asked = self.asked(ChangesQuery)
        return Response(changes_after(self.project, asked["after"], asked["page_size"], by=self.user)._asdict())
