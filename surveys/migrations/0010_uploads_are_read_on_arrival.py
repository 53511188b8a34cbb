from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0009_traces_are_only_added"),
    ]

    operations = [
        migrations.AddField(
            model_name="upload",
            name="command",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="upload",
            name="notes",
            field=models.JSONField(default=list),
        ),
    ]
