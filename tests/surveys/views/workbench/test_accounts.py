from django.test import Client

from tests.support import PASSWORD


def log_in(name, password):
    return Client().post("/login/", {"username": name, "password": password})


def test_five_wrong_passwords_lock_that_account_alone(project):
    for _ in range(5):
        assert "correct username" in log_in("owner", "guess").text
    assert "Too many" in log_in("owner", PASSWORD).text
    assert log_in("editor", PASSWORD).status_code == 302
