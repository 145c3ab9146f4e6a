from django.db import migrations
from more_itertools import chunked


def begin_the_feed(apps, schema_editor):
    EntryChange = apps.get_model("exports", "EntryChange")
    entries = apps.get_model("review", "Entry").objects.filter(track__published=True).order_by("pk")
    for batch in chunked(entries.values_list("project", "pk").iterator(), 2000):
        EntryChange.objects.bulk_create(
            EntryChange(project_id=project, entry_id=pk, action="added") for project, pk in batch
        )


class Migration(migrations.Migration):
    dependencies = [("exports", "0001_initial"), ("review", "0003_names")]

    operations = [migrations.RunPython(begin_the_feed)]
