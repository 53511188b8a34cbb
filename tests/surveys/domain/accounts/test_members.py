import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from surveys.domain.accounts import members
from surveys.models import Role
from tests.support import PASSWORD


def invitation_link(client, project, role):
    page = client.post(project.get_absolute_url(), {"action": "invite", "role": role}).text
    return re.search(r"/invitations/\w+/", page)[0]


def sign_up(link, name):
    return Client().post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def test_an_invitation_admits_one_person_with_its_role(project, owner):
    link = invitation_link(owner, project, Role.EDITOR)
    assert sign_up(link, "newcomer").status_code == 302
    assert sign_up(link, "second").status_code == 404
    assert project.memberships.get(user__username="newcomer").role == Role.EDITOR


@pytest.mark.parametrize("change", ["removed", "demoted", "deactivated"])
def test_an_invitation_ends_with_its_makers_ownership(project, owner, change):
    link = invitation_link(owner, project, Role.OWNER)
    project.memberships.filter(user__username="editor").update(role=Role.OWNER)
    membership = project.memberships.get(user__username="owner")
    if change == "removed":
        members.set_role(membership, None)
    elif change == "demoted":
        members.set_role(membership, Role.ANALYST)
    else:
        User.objects.filter(username="owner").update(is_active=False)
    assert owner.post(link).status_code == 404
    assert sign_up(link, "alias").status_code == 404


def test_the_last_owner_cannot_be_removed(project, owner):
    form = {"action": "remove", "member": project.memberships.get(role=Role.OWNER).pk}
    assert "needs an owner" in owner.post(project.get_absolute_url(), form, follow=True).text
