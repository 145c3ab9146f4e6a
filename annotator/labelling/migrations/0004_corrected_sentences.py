from django.db import migrations


def flag_sentences(apps, schema_editor):
    """The history quotes each sentence that a person split or joined."""
    Activity, Sentence = apps.get_model("labelling", "Activity"), apps.get_model("corpus", "Sentence")
    for track_id, data in Activity.objects.filter(action__in=["split", "joined"]).values_list("track", "data"):
        Sentence.objects.filter(track=track_id, text__in=data["text"].split("\n")).update(corrected=True)


class Migration(migrations.Migration):
    dependencies = [("labelling", "0003_earlier_sign_offs"), ("corpus", "0007_cues_in_tracks")]

    operations = [migrations.RunPython(flag_sentences, migrations.RunPython.noop)]
