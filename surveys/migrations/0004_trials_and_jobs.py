import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("surveys", "0003_protect_stored_data")]

    operations = [
        migrations.RenameField("participant", "path", "route"),
        migrations.RemoveConstraint("answer", "one_per_move"),
        migrations.RemoveConstraint("answer", "one_per_question"),
        migrations.RenameField("answer", "answer", "value"),
        migrations.AddField(
            "answer", "variant", models.CharField(default="", max_length=50), preserve_default=False
        ),
        migrations.AddField(
            "answer",
            "measure",
            models.CharField(default="answer", max_length=50),
            preserve_default=False,
        ),
        migrations.AddField("study", "revision", models.PositiveIntegerField(default=1)),
        migrations.AddField("study", "last_block_id", models.PositiveIntegerField(default=0)),
        migrations.AddField("storedbundle", "capabilities", models.JSONField(default=list)),
        migrations.RenameField("job", "command", "kind"),
        migrations.RenameField("job", "recipe", "arguments"),
        migrations.AlterField("job", "kind", models.CharField(max_length=20)),
        migrations.AlterField("job", "data", models.CharField(blank=True, max_length=200)),
        migrations.AlterField(
            "job",
            "project",
            models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="surveys.project",
            ),
        ),
        migrations.AddField(
            "job",
            "study",
            models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="surveys.study",
            ),
        ),
        migrations.AddField(
            "job",
            "queue",
            models.CharField(choices=[("gpu", "Gpu"), ("cpu", "Cpu")], default="gpu", max_length=3),
        ),
        migrations.AddField("job", "who", models.CharField(blank=True, max_length=150)),
        migrations.AddField("job", "sent_at", models.DateTimeField(null=True)),
        migrations.AddField(
            "job", "key", models.CharField(blank=True, db_index=True, max_length=64)
        ),
        migrations.AddField("job", "state", models.CharField(blank=True, max_length=64)),
        migrations.AddField("job", "input", models.CharField(blank=True, max_length=300)),
        migrations.AddField("job", "output", models.CharField(blank=True, max_length=300)),
        migrations.AddField("job", "outcome", models.JSONField(default=dict)),
        migrations.AddIndex("job", models.Index(fields=["queue", "status"], name="queues")),
        migrations.AddConstraint(
            "job",
            models.UniqueConstraint(
                condition=models.Q(("status", "queued"), models.Q(("key", ""), _negated=True)),
                fields=("key",),
                name="equal_requests_share_a_job",
            ),
        ),
    ]
