"""Gives stored routes and answers their variant, and each confidence rating a row of its own."""

from typing import Any

from django.db import migrations

STATEMENTS = [
    """
    UPDATE surveys_participant
    SET route = REPLACE(route, ' ', '@' || variant || ' ') || '@' || variant
    """,
    """
    UPDATE surveys_answer
    SET variant = (SELECT variant FROM surveys_participant WHERE id = surveys_answer.participant_id)
    """,
    """
    INSERT INTO surveys_answer (
        participant_id, move, role, block, item, variant, measure, value,
        truth, detail, seconds, answered_at
    )
    SELECT
        participant_id, move, role, block, item, variant, 'confidence', CAST(confidence AS TEXT),
        '', '', seconds, answered_at
    FROM surveys_answer WHERE confidence IS NOT NULL ORDER BY id
    """,
]


def note_capabilities(apps: Any, editor: Any) -> None:
    """A bundle of format 1 has either kinds of uncertainty or attributes."""
    for bundle in apps.get_model("surveys", "StoredBundle").objects.all():
        bundle.capabilities = ["uncertainty"] if bundle.kinds else ["concepts"]
        bundle.save(update_fields=["capabilities"])


class Migration(migrations.Migration):
    dependencies = [("surveys", "0004_trials_and_jobs")]

    # Going back is only for an empty database, into which an older backup is restored.
    operations = [
        *(migrations.RunSQL(statement, migrations.RunSQL.noop) for statement in STATEMENTS),
        migrations.RunPython(note_capabilities, migrations.RunPython.noop),
    ]
