"""Company sign-in, tokens with limits, first passwords, and who may create projects."""

from datetime import timedelta

import pytest
import requests
from django.test import Client
from django.utils import timezone
from oidc_provider_mock import run_server_in_thread

from annotator.accounts.models import User
from annotator.accounts.services import add_user, reset_password
from annotator.projects.services import set_active, set_roles
from annotator.text.messages import InputError
from tests.servers import free_port
from togaki.commands.web import allow_host


@pytest.fixture(scope="module")
def issuer():
    with run_server_in_thread() as server:
        yield f"http://localhost:{server.server_port}"


@pytest.fixture
def company(issuer, settings, segments, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")  # for the provider, which has no certificate
    settings.OIDC_ISSUER, settings.OIDC_RP_CLIENT_SECRET = issuer, "secret"
    settings.OIDC_GROUPS = {"archive": [f"{segments.pk}:editor", "create-projects"], "it": ["admin"]}

    def sign_in(subject, **claims):
        requests.put(f"{issuer}/users/{subject}", json=claims, timeout=10).raise_for_status()
        client = Client(SERVER_NAME="localhost")
        asked = client.get("/account/company/?next=/account/").url
        answer = requests.post(asked, {"sub": subject}, allow_redirects=False, timeout=10)
        assert answer.is_redirect, (asked, answer.text[-900:])
        back = answer.headers["Location"]
        client.get(back)
        return client, back

    return sign_in


def roles(project, name):
    return set(project.memberships.filter(user__username=name).values_list("role", flat=True))


def test_groups_give_roles_and_take_back_only_their_own(company, segments):
    client, _ = company("s1", preferred_username="aoi", groups=["archive", "it", "canteen"])
    aoi = User.objects.get(username="aoi")
    assert client.get("/api/account/").json()["username"] == "aoi"
    assert (roles(segments, "aoi"), aoi.may_create_projects, aoi.is_superuser) == ({"editor"}, True, True)
    set_roles(segments, aoi, ["editor", "annotator"], by=None)
    company("s1", preferred_username="renamed", groups=[])
    aoi.refresh_from_db()
    assert (roles(segments, "aoi"), aoi.starts_projects) == ({"annotator"}, False)
    with pytest.raises(InputError, match="company account"):
        reset_password(aoi)


def test_a_company_name_opens_no_local_account_and_a_deactivated_one_stays_out(company, segments):
    client, back = company("s2", preferred_username="Manager")
    assert client.get("/api/account/").json()["username"] == "Manager-2"
    assert "did not succeed" in Client().get(back, follow=True).text
    set_active(segments, User.objects.get(username="Manager-2"), False, by=None)
    assert [each.get("/api/account/").status_code for each in (client, company("s2")[0])] == [401, 401]


def test_a_company_accounts_tokens_rest_after_a_month_with_no_sign_in(company):
    key = company("s3")[0].post("/api/tokens/", {"name": "script"}).json()["key"]
    script = Client(headers={"Authorization": f"Token {key}"})
    for days, status in ((29, 200), (31, 401)):
        User.objects.update(last_login=timezone.now() - timedelta(days=days))
        assert script.get("/api/account/").status_code == status
    company("s3")
    assert script.get("/api/account/").status_code == 200


def test_local_accounts_work_while_the_provider_is_down(settings, db):
    settings.OIDC_ISSUER, client = f"http://127.0.0.1:{free_port()}", Client()
    assert "did not succeed" in client.get("/account/company/", follow=True).text
    assert client.post("/account/sign-in/", {"username": "aoi", "password": "wrong"}).status_code == 200
    assert client.post("/account/sign-in/", {"username": "aoi", "password": add_user("aoi")[1]}).status_code == 302


def test_a_generated_password_only_chooses_another(db):
    client, given = Client(), add_user("aoi")[1]

    def choose(password):
        return client.post(
            "/account/password/?next=/account/", dict.fromkeys(["new_password1", "new_password2"], password)
        )

    client.post("/account/sign-in/", {"username": "aoi", "password": given})
    assert client.get("/account/").url == "/account/password/?next=/account/"
    assert client.post("/api/tokens/", {"name": "mine"}).status_code == 403
    assert "another password" in choose(given).text
    assert choose("chosen by its owner").url == "/account/" and client.get("/account/").status_code == 200
    choose("chosen by a passer-by")
    assert User.objects.get().check_password("chosen by its owner")


def test_a_token_keeps_to_its_limits(api, cast, segments, descriptions):
    def holder(**limits):
        key = api(cast.manager).post("/api/tokens/", {"name": "script", **limits}).data["key"]
        return Client(headers={"Authorization": f"Token {key}"})

    def reach(client):
        own, other = (f"/api/projects/{each.pk}/" for each in (segments, descriptions))
        answers = client.get(own), client.patch(own, {"name": "x"}, "application/json"), client.get(other)
        return [each.status_code for each in (*answers, client.post("/api/tokens/", {"name": "wider"}))]

    assert reach(holder()) == [200, 200, 200, 201]
    assert reach(holder(read_only=True)) == [200, 403, 200, 403]
    assert reach(one := holder(project=segments.pk)) == [200, 200, 403, 403]
    assert [each["id"] for each in one.get("/api/projects/").json()["results"]] == [segments.pk]
    assert reach(holder(expires_at=timezone.now() + timedelta(days=1))) == [200, 200, 200, 403]
    assert reach(holder(expires_at=timezone.now())) == [401] * 4
    assert api(cast.outsider).post("/api/tokens/", {"name": "x", "project": segments.pk}).status_code == 400


def test_only_those_whom_an_administrator_allows_create_projects(api, pages, cast, segments):
    def create():
        cast.manager.refresh_from_db()
        return api(cast.manager).post("/api/projects/", {"name": "Mine", "task": "segments"}).status_code

    allowing = "/account/people/", {"user": cast.manager.pk, "allow": ""}
    assert (pages(cast.manager).post(*allowing).status_code, create()) == (403, 403)
    pages(User.objects.create(username="root", is_superuser=True)).post(*allowing)
    assert create() == 201


def test_the_audit_trail_names_roles_in_japanese(pages, cast, segments):
    page = pages(cast.manager).get(f"/projects/{segments.pk}/audit/", headers={"Accept-Language": "ja"})
    assert "編集者" in page.text and ": editor" not in page.text


@pytest.mark.parametrize(("named", "status"), [([], 200), (["togaki.example.org"], 400)])
def test_a_server_on_every_address_takes_any_name_unless_given_some(client, db, settings, monkeypatch, named, status):
    monkeypatch.setenv("TOGAKI_ALLOWED_HOSTS", "")
    settings.NAMED_HOSTS, settings.ALLOWED_HOSTS = named, ["localhost", *named]
    allow_host("0.0.0.0")
    assert client.get("/account/sign-in/", headers={"Host": "archive-pc:8000"}).status_code == status
