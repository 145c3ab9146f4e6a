from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("transfer", "0002_fully_marked")]

    operations = [migrations.RenameModel("LostWork", "UnplacedWork")]
