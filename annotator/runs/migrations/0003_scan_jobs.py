from django.db import migrations


def name_tracks(apps, schema_editor):
    """So that a scan which was under way, or is retried, goes on."""
    for job in apps.get_model("jobs", "Job").objects.filter(kind="runs.scan_part").exclude(state="finished").iterator():
        job.parameters["tracks"] = job.parameters.pop("programmes")
        job.save(update_fields=["parameters"])


class Migration(migrations.Migration):
    dependencies = [("runs", "0002_tracks")]

    operations = [migrations.RunPython(name_tracks)]
