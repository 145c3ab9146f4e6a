from itertools import count

from django.db import migrations
from django.db.models import Count


def number_duplicates(apps, schema_editor):
    """The oldest programme keeps an archive id that several have. The others get a number, and a line in the audit trail."""
    Programme, Event = apps.get_model("corpus", "Programme"), apps.get_model("projects", "Event")
    named = Programme.objects.filter(published=True).exclude(external_id="")
    shared = named.order_by().values_list("project", "external_id").annotate(count=Count("pk")).filter(count__gt=1)
    for project_id, archive_id, _ in list(shared):
        in_project = Programme.objects.filter(project=project_id)
        names = (f"{archive_id[:290]} ({number})" for number in count(2))
        for programme in list(named.filter(project=project_id, external_id=archive_id).order_by("pk"))[1:]:
            programme.external_id = next(name for name in names if not in_project.filter(external_id=name).exists())
            programme.save(update_fields=["external_id"])
            Event.objects.create(
                project_id=project_id,
                template="The archive id %(id)s is taken, so this programme has %(given)s.",
                values={"id": archive_id, "given": programme.external_id},
            )


class Migration(migrations.Migration):
    dependencies = [("corpus", "0003_spoken"), ("projects", "0001_initial")]

    operations = [migrations.RunPython(number_duplicates, migrations.RunPython.noop)]
