from django.db import migrations, models


def unchecked_cue():
    return models.ForeignKey("corpus.cue", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0010_smaller_indexes")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameField("cue", "raw", "stored_raw"),
                migrations.AlterField("cue", "stored_raw", models.TextField(blank=True, db_column="raw")),
            ]
        ),
        migrations.AddField("cue", "raw_is_short", models.BooleanField(default=False)),
        migrations.AlterField("sentence", "first_cue", unchecked_cue()),
        migrations.AlterField("sentence", "last_cue", unchecked_cue()),
    ]
