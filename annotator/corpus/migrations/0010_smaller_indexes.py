import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("corpus", "0009_programme_by_date")]

    operations = [
        migrations.AlterField(model_name="cue", name="external_id", field=models.CharField(blank=True, max_length=300)),
        migrations.AddIndex(
            model_name="cue",
            index=models.Index(
                condition=models.Q(external_id__gt=""), fields=["external_id"], name="cue_by_external_id"
            ),
        ),
        migrations.AlterField(
            model_name="sentence",
            name="track",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="sentence_set",
                to="corpus.track",
            ),
        ),
    ]
