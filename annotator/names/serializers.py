"""How a request chooses a name."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from annotator.names.choices import NewName
from annotator.names.storing import LONGEST
from annotator.pages.ids import IdField


class NewNameSerializer(serializers.Serializer[Any]):
    spelling = serializers.CharField(required=False, max_length=LONGEST, help_text="Needed unless `place` is given.")
    place = serializers.CharField(required=False, help_text="Its own id in the gazetteer, such as `jis:01203`.")
    within = serializers.CharField(required=False, help_text="The gazetteer's id of the place that it lies in.")

    def get_fields(self) -> dict[str, Any]:
        # Every field has an attribute called `parent`, so this one cannot be declared above.
        return super().get_fields() | {"parent": IdField(required=False, help_text="The name that it lies in.")}


class WithChoice(serializers.Serializer[Any]):
    """Gives `name`, a `Choice`, if the request makes one."""

    name_id = IdField(required=False, help_text="One of the project's names.")
    new_name = NewNameSerializer(required=False)

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if "name_id" in values and "new_name" in values:
            raise serializers.ValidationError(_("Give name_id or new_name, not both."))
        if "name_id" in values:
            values["name"] = values.pop("name_id")
        elif "new_name" in values:
            values["name"] = NewName(**values.pop("new_name"))
        return values
