from django.db import migrations
from django.db.models import F


def _added_at(apps, category):
    """When a category was added, by the audit trail, or else by its first use. None if nothing tells."""
    events = apps.get_model("projects", "Event").objects.filter(project=category.project_id)
    if added := events.filter(template="Added the category %(name)s", values__name=category.name).order_by("pk").last():
        return added.at
    if category.name in ("place", "person"):
        return category.project.created_at
    uses = [rows.order_by("pk").first() for rows in (category.marks, category.runs)]
    return min((use.created_at for use in uses if use), default=None)


def record_categories(apps, schema_editor):
    Item, SignOff = (apps.get_model("labelling", name) for name in ("Item", "SignOff"))
    for project in apps.get_model("projects", "Project").objects.filter(task="segments"):
        added = {category: _added_at(apps, category) for category in project.categories.all()}
        signings = project.events.filter(template="Signed %(title)s off as fully marked").order_by("pk")
        signed_at = {(event.by_id, event.values["title"]): event.at for event in signings}
        for item in Item.objects.filter(track__project=project, cue=None, turns__state="done").distinct():
            track, turns = item.track, item.turns.filter(state="done")
            if not track.signed_off_at and turns.count() >= item.wanted:
                # A correction took the sign-off away, and left the track out of the queue.
                Item.objects.filter(pk=item.pk).update(vacancies=F("vacancies") + turns.count())
                turns.delete()
            for reader in turns.values_list("user", flat=True):
                at = track.signed_off_at or signed_at.get((reader, track.programme.title), project.created_at)
                SignOff.objects.bulk_create(
                    SignOff(track=track, category=category, reader_id=reader)
                    for category, since in added.items()
                    if since and since <= at
                )


def name_tasks(apps, schema_editor):
    apps.get_model("labelling", "Queue").objects.filter(project__task="descriptions").update(task="descriptions")


class Migration(migrations.Migration):
    dependencies = [("labelling", "0002_tracks"), ("runs", "0001_initial")]

    operations = [migrations.RunPython(name_tasks), migrations.RunPython(record_categories)]
