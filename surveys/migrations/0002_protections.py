import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Decline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("mark", models.CharField(max_length=64, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="IdentityKey",
            fields=[
                ("id", models.PositiveIntegerField(default=1, primary_key=True, serialize=False)),
                ("file", models.CharField(max_length=300)),
            ],
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("reply", models.TextField(blank=True)),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Scrub",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="participant",
            name="one_record_each",
        ),
        migrations.RemoveIndex(
            model_name="participant",
            name="places",
        ),
        migrations.RemoveField(
            model_name="listing",
            name="reward",
        ),
        migrations.RemoveField(
            model_name="listing",
            name="synced_at",
        ),
        migrations.AddField(
            model_name="auditentry",
            name="participant",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="audit",
                to="surveys.participant",
            ),
        ),
        migrations.AddField(
            model_name="auditentry",
            name="reason",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="invitation",
            name="maker",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="approved_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="participant",
            name="ended_as",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="participant",
            name="plan_exclusion",
            field=models.CharField(blank=True, max_length=50),
        ),
        migrations.AddField(
            model_name="participant",
            name="seat",
            field=models.CharField(
                choices=[("own", "Own"), ("shared", "Shared"), ("vacated", "Vacated")],
                default="own",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="extended",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="study",
            name="size_reached_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AlterField(
            model_name="listing",
            name="remote_id",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(
                fields=[
                    "study",
                    "state",
                    "excluded",
                    "plan_exclusion",
                    "cohort",
                    "version",
                    "variant",
                    "rota",
                    "test",
                    "submission_status",
                ],
                name="places",
            ),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(
                condition=models.Q(("seat", "shared")), fields=["browser"], name="seated"
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                fields=("study", "identity", "cohort"), name="one_record_each"
            ),
        ),
        migrations.AddField(
            model_name="decline",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="declines",
                to="surveys.study",
            ),
        ),
    ]
