import re

import pytest
from django.test import Client
from rest_framework.test import APIClient

from annotator.accounts.forms import MOST_ATTEMPTS
from annotator.accounts.models import Token, User
from annotator.accounts.services import add_user, reset_password
from annotator.accounts.tokens import issue_token
from annotator.projects.services import reset_member_password, set_active
from annotator.text.messages import InputError

pytestmark = pytest.mark.django_db


def sign_in(name, password):
    return Client().post("/account/sign-in/", {"username": name, "password": password})


def test_generated_password_signs_in():
    _, password = add_user("aoi")
    assert sign_in("aoi", password).url == "/"
    assert "The user name or password is wrong." in sign_in("aoi", password + "x").text


def test_guessing_locks_the_name_until_a_reset():
    user, password = add_user("aoi")
    for _ in range(MOST_ATTEMPTS):
        sign_in("aoi", "guess")
    assert "Too many failed attempts" in sign_in("aoi", password).text
    assert sign_in("aoi", reset_password(user)).status_code == 302


@pytest.mark.parametrize("name", ["", "two words", "x" * 151, "<b>", "AOI", "ａｏｉ"])
def test_bad_or_taken_name_is_refused(name):
    add_user("aoi")
    with pytest.raises(InputError):
        add_user(name)


def test_token_is_shown_once_stored_hashed_and_revocable(cast, pages):
    page = pages(cast.editor)
    key = re.search(r'"secret">(\w+)<', page.post("/account/", {"name": "script"}).text)[1]
    script = APIClient(headers={"Authorization": f"Token {key}"})
    assert script.get("/api/account/").json()["username"] == "editor"
    assert key not in page.get("/account/").text
    assert key not in str(Token.objects.values())

    token = Token.objects.get()
    assert pages(cast.outsider).post(f"/account/tokens/{token.pk}/revoke/").status_code == 404
    page.post(f"/account/tokens/{token.pk}/revoke/")
    assert script.get("/api/account/").status_code == 401


def test_deactivated_person_cannot_use_a_token(cast):
    script = APIClient(headers={"Authorization": f"Token {issue_token(cast.editor, 'script')[1]}"})
    cast.editor.is_active = False
    cast.editor.save()
    assert script.get("/api/account/").status_code == 401


def test_language_follows_the_person_to_another_browser(cast, pages):
    assert "サインアウト" in pages(cast.editor).get("/", headers={"Accept-Language": "ja"}).text
    pages(cast.editor).post("/account/language/", {"language": "ja"})
    assert "サインアウト" in pages(cast.editor).get("/").text
    assert "Sign out" in pages(cast.annotator).get("/").text


def test_changing_a_password_keeps_the_person_signed_in(pages):
    user, old = add_user("aoi")
    User.objects.update(must_change_password=False)
    page, new = pages(user), "a long and unusual phrase"
    page.post("/account/", {"old_password": old, "new_password1": new, "new_password2": new})
    assert page.get("/account/").status_code == 200
    assert sign_in("aoi", new).status_code == 302


@pytest.mark.parametrize("ending", ["reset", "deactivation"])
def test_a_reset_or_a_deactivation_ends_every_session_and_token_for_good(cast, segments, pages, ending):
    script = APIClient(headers={"Authorization": f"Token {issue_token(cast.editor, 'script')[1]}"})
    browser, colleague = pages(cast.editor), pages(cast.annotator)
    if ending == "reset":
        reset_member_password(segments, cast.editor, by=cast.manager)
    else:
        for active in (False, True):
            set_active(segments, cast.editor, active, by=cast.manager)
    assert [client.get("/api/account/").status_code for client in (script, browser, colleague)] == [401, 401, 200]
