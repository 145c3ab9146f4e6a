from typing import Any

from rest_framework import serializers

from annotator.formats.authority import FORMATS
from annotator.gazetteer.subjects import PLACE
from annotator.names.choices import NewName
from annotator.names.models import LEVELS, Name, NameChange
from annotator.names.serializers import WithChoice
from annotator.pages.api import MessageField
from annotator.pages.ids import IdField

Plain = serializers.Serializer[Any]


def _texts(help_text: str | None = None) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False, help_text=help_text)


class NameSerializer(serializers.ModelSerializer[Name]):
    aliases, readings, outside_ids = _texts(), _texts(), _texts()
    area = serializers.CharField(
        source="area.spelling", allow_null=True, help_text="Its prefecture, or its country if abroad."
    )
    entries = serializers.IntegerField(source="entry_count", help_text="How many are about it or anything in it.")

    class Meta:
        model = Name
        spellings = ["spelling", "aliases", "readings"]
        fields = ["id", "kind", *spellings, "parent", "level", "area", "outside_ids", "note", "entries"]


class NameEditSerializer(Plain):
    spelling = serializers.CharField(required=False)
    aliases, readings, outside_ids = _texts(), _texts(), _texts("Each is `scheme:value`.")
    level = serializers.ChoiceField(list(LEVELS), required=False, allow_blank=True)
    note = serializers.CharField(required=False, allow_blank=True)
    within = serializers.CharField(required=False, help_text="In place of `parent`, an id in the gazetteer.")

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {"parent": IdField(required=False, allow_null=True)}

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if "within" in values:
            values["parent"] = NewName(place=values.pop("within"))
        return values


class NameAdditionSerializer(NameEditSerializer):
    kind = serializers.CharField(help_text="Such as `place` or `person`.")
    spelling = serializers.CharField()


class NameMergeSerializer(Plain):
    into = IdField(help_text="The name that stays.")


class NameSplitSerializer(WithChoice):
    entries = serializers.ListField(child=IdField())


class NameChangeSerializer(serializers.ModelSerializer[NameChange]):
    text = MessageField(source="message")
    by = serializers.CharField(source="by.username", allow_null=True)

    class Meta:
        model = NameChange
        fields = ["id", "text", "name", "by", "at", "undone_at"]


class NameTableSerializer(Plain):
    file = serializers.FileField(allow_empty_file=True)
    kind = serializers.CharField(default=PLACE, help_text="For rows that give none.")


class NamesImportedSerializer(Plain):
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    change = serializers.IntegerField(source="change.pk", allow_null=True)


class NameFormatSerializer(Plain):
    format = serializers.ChoiceField(FORMATS, default="csv")
