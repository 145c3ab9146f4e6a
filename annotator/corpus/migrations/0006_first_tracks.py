from django.core.management.color import no_style
from django.db import migrations
from django.db.models import Exists, OuterRef
from more_itertools import chunked

from annotator.formats.clock import Clock

MAY_HOLD_TIMECODES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".ttml", ".dfxp", ".xml", ".imsc", ".itt")
MOVED = ["id", "project_id", "file_name", "cue_count", "duration", "published", "signed_off_by_id", "signed_off_at"]


def _timing(programme):
    """Whether a file was written in timecodes was not kept. If it was, every cue starts on a frame."""
    if not programme.start_timecode:
        return {}
    starts = list(programme.cues.exclude(start=None).values_list("start", flat=True))
    rate = Clock(programme.frame_rate).rate
    on_frames = all(abs(start - rate.frame_at(start) / rate.fps) < 0.001 for start in starts)
    file_rate = str(rate) if on_frames and programme.file_name.lower().endswith(MAY_HOLD_TIMECODES) else ""
    clock = Clock(programme.frame_rate, programme.start_timecode, file_rate=file_rate)
    return {"time_base": clock.likely_base(starts).value, "file_rate": file_rate}


def make_tracks(apps, schema_editor):
    Track, Cue = apps.get_model("corpus", "Track"), apps.get_model("corpus", "Cue")
    for project in apps.get_model("projects", "Project").objects.all():
        kind, language = ("speech", "ja") if project.task == "segments" else ("picture", "en")
        for batch in chunked(project.programmes.iterator(), 2000):
            Track.objects.bulk_create(
                Track(
                    **{name: getattr(each, name) for name in MOVED},
                    **_timing(each),
                    programme=each,
                    kind=kind,
                    language=language,
                )
                for each in batch
            )
    for statement in schema_editor.connection.ops.sequence_reset_sql(no_style(), [Track]):
        schema_editor.execute(statement)
    # Speech without a Japanese letter is no longer scanned, unless people have worked on it.
    here = {"programme": OuterRef("pk")}
    reasons = [apps.get_model(name).objects.filter(**here) for name in ("labelling.Mark", "review.Decision")]
    reasons.append(Cue.objects.filter(**here, text__regex="[ぁ-ヿ一-鿿ｦ-ﾟ]"))
    Track.objects.filter(*(~Exists(rows) for rows in reasons), kind="speech").update(language="en")


class Migration(migrations.Migration):
    dependencies = [("corpus", "0005_tracks"), ("labelling", "0001_initial"), ("review", "0001_initial")]

    operations = [migrations.RunPython(make_tracks)]
