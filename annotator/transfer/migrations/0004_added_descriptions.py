from django.db import migrations


def name_kinds(apps, schema_editor):
    additions = apps.get_model("transfer", "Addition").objects
    additions.filter(import_record__project__task="descriptions").update(kind="description")


class Migration(migrations.Migration):
    dependencies = [("transfer", "0003_revisions")]

    operations = [migrations.RunPython(name_kinds)]
