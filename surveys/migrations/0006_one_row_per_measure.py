from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("surveys", "0005_fill_trials")]

    operations = [
        migrations.RemoveField("answer", "confidence"),
        migrations.AddConstraint(
            "answer",
            models.UniqueConstraint(
                fields=("participant", "move", "item", "measure"), name="one_per_move"
            ),
        ),
        migrations.AddConstraint(
            "answer",
            models.UniqueConstraint(
                condition=models.Q(("role", "question")),
                fields=("participant", "block", "item", "measure"),
                name="one_per_question",
            ),
        ),
    ]
