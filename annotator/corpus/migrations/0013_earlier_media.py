from pathlib import PurePosixPath
from typing import Any

from django.db import migrations

TYPES = {".webm": "video/webm", ".mp3": "audio/mpeg", ".m4a": "audio/mp4", ".wav": "audio/wav", ".flac": "audio/flac"}
TYPES |= {".ogg": "audio/ogg", ".opus": "audio/ogg"}


def name_uploads(apps: Any, schema_editor: Any) -> None:
    """Only what browsers play could be uploaded, so each upload is its own original."""
    for programme in apps.get_model("corpus", "Programme")._base_manager.exclude(media=""):
        path = PurePosixPath(programme.media)
        programme.media_original, programme.media_name = programme.media, path.name
        programme.media_type = TYPES.get(path.suffix, "video/mp4")
        programme.save(update_fields=["media_original", "media_name", "media_type"])


class Migration(migrations.Migration):
    dependencies = [("corpus", "0012_media")]
    operations = [migrations.RunPython(name_uploads, migrations.RunPython.noop)]
