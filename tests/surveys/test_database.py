from django.db import connection


def test_the_database_under_test_syncs_each_commit(db, pytestconfig):
    with connection.cursor() as cursor:
        if pytestconfig.getoption("postgresql"):
            cursor.execute("SHOW synchronous_commit")
            assert cursor.fetchone()[0] == "on"
        else:
            cursor.execute("PRAGMA synchronous")
            assert cursor.fetchone()[0] == 2
