from django.conf import settings
from django.db import migrations, models

from annotator.corpus.migrations._first_tracks import to_track


class Migration(migrations.Migration):
    dependencies = [("corpus", "0006_first_tracks"), ("labelling", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("intake", "one_intake_a_programme"),
        migrations.RenameModel("Intake", "SearchedTrack"),
        *to_track("searchedtrack", "searches"),
        migrations.AlterField(
            "searchedtrack",
            "queue",
            models.ForeignKey("labelling.queue", models.CASCADE, related_name="searches", db_index=False),
        ),
        migrations.AddConstraint(
            "searchedtrack", models.UniqueConstraint(fields=["queue", "track"], name="one_search_a_track")
        ),
        *to_track("mark", "%(class)s_set"),
        *to_track("description", "descriptions"),
        *to_track("item", "items"),
        *to_track("activity", "+"),
        migrations.RemoveConstraint("queue", "one_main_queue"),
        migrations.AddField(
            "queue",
            "task",
            models.CharField(
                choices=[("segments", "Segments"), ("descriptions", "Descriptions")], default="segments", max_length=20
            ),
        ),
        migrations.AddConstraint(
            "queue",
            models.UniqueConstraint(
                fields=["project", "task"], condition=models.Q(category=None), name="one_main_queue"
            ),
        ),
        migrations.CreateModel(
            name="SignOff",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("track", models.ForeignKey("corpus.track", models.CASCADE, related_name="sign_offs")),
                ("category", models.ForeignKey("corpus.category", models.CASCADE, related_name="+")),
                ("reader", models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")),
                ("import_id", models.BigIntegerField(db_index=True, null=True)),
            ],
        ),
    ]
