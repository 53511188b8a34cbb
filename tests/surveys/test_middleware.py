import pytest


@pytest.mark.parametrize(("address", "size"), [("/s/pilot/", 2**25), ("/models/new/", 2**32)])
def test_a_request_past_its_limit_is_refused_unread(study, owner, address, size):
    assert owner.post(address, {"file": "x"}, CONTENT_LENGTH=str(size)).status_code == 413
