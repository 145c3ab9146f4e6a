"""Each programme of version 0.1 becomes one track with the same id, so rows that point to it need not change."""

from django.db import migrations, models


def to_track(model, related_name, field=models.ForeignKey, **options):
    """The operations that make a model's `programme` its `track`."""
    key = field("corpus.track", on_delete=models.CASCADE, related_name=related_name, **options)
    return [migrations.AlterField(model, "programme", key), migrations.RenameField(model, "programme", "track")]
