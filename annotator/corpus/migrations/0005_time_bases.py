from django.db import migrations

from annotator.formats.clock import Clock

MAY_HOLD_TIMECODES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".ttml", ".dfxp", ".xml", ".imsc", ".itt")


def store_time_bases(apps, schema_editor):
    """Whether a file was written in timecodes was not kept. If it was, every cue starts on a frame."""
    for programme in apps.get_model("corpus", "Programme").objects.exclude(start_timecode="").iterator():
        starts = list(programme.cues.exclude(start=None).values_list("start", flat=True))
        rate = Clock(programme.frame_rate).rate
        on_frames = all(abs(start - rate.frame_at(start) / rate.fps) < 0.001 for start in starts)
        if on_frames and programme.file_name.lower().endswith(MAY_HOLD_TIMECODES):
            programme.file_rate = str(rate)
        clock = Clock(programme.frame_rate, programme.start_timecode, file_rate=programme.file_rate)
        programme.time_base = clock.likely_base(starts).value
        programme.save(update_fields=["time_base", "file_rate"])


class Migration(migrations.Migration):
    dependencies = [("corpus", "0004_clock")]

    operations = [migrations.RunPython(store_time_bases, migrations.RunPython.noop)]
