"""The database itself refuses to change a trace. An erasure can still delete one."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

FORBID = {
    "sqlite": [
        "CREATE TRIGGER trace_is_final BEFORE UPDATE ON surveys_trace BEGIN SELECT RAISE(ABORT, 'A trace is never changed.'); END"
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION refuse_trace_update() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = 'A trace is never changed.'; END $$",
        "CREATE TRIGGER trace_is_final BEFORE UPDATE ON surveys_trace FOR EACH ROW EXECUTE FUNCTION refuse_trace_update()",
    ],
}
ALLOW = {
    "sqlite": "DROP TRIGGER trace_is_final",
    "postgresql": "DROP FUNCTION refuse_trace_update CASCADE",
}


def forbid(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in FORBID[editor.connection.vendor]:
        editor.execute(statement)


def allow(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    editor.execute(ALLOW[editor.connection.vendor])


class Migration(migrations.Migration):
    dependencies = [("surveys", "0008_slots_and_traces")]
    operations = [migrations.RunPython(forbid, allow)]
