from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("corpus", "0008_own_fields")]

    operations = [
        migrations.AddIndex("programme", models.Index(fields=["project", "date", "id"], name="programme_by_date"))
    ]
