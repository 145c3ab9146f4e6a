import pytest
from django.utils import timezone

from annotator.accounts.models import User
from annotator.formats import Cue
from annotator.projects import services
from annotator.projects.models import Project
from annotator.projects.permissions import Can, granted
from annotator.text.messages import InputError
from tests.making import add_track


def test_whoever_starts_a_project_manages_it(cast, pages):
    pages(cast.outsider).post("/projects/new/", {"name": " 紀行 ", "task": "segments"})
    project = Project.objects.get(name="紀行")
    assert granted(cast.outsider, project) == set(Can)
    assert [category.name for category in project.categories.all()] == ["place", "person"]


def test_people_see_only_their_projects(cast, segments, api):
    assert api(cast.annotator).get("/api/projects/").json()["count"] == 1
    assert api(cast.outsider).get("/api/projects/").json()["count"] == 0


def test_roles_add_up(cast, segments):
    services.invite(segments, "Annotator", ["editor"], by=cast.manager)
    assert {Can.ANNOTATE, Can.REVIEW} <= granted(cast.annotator, segments)
    assert Can.TRAIN not in granted(cast.annotator, segments)


def test_the_last_manager_cannot_leave(cast, segments):
    with pytest.raises(InputError, match="only manager"):
        services.set_roles(segments, cast.manager, ["editor"], by=cast.manager)


def test_manager_invites_resets_and_deactivates(cast, segments, api):
    manager, members = api(cast.manager), f"/api/projects/{segments.pk}/members/"
    invited = manager.post(members, {"username": "ren", "roles": ["annotator"]}).json()
    assert User.objects.get(username="ren").check_password(invited["password"])
    fresh = manager.post(f"{members}{invited['id']}/reset-password/").json()["password"]
    assert User.objects.get(username="ren").check_password(fresh)
    assert manager.patch(f"{members}{invited['id']}/", {"is_active": False}).json()["is_active"] is False

    trail = manager.get(f"/api/projects/{segments.pk}/audit/").json()["results"]
    assert [(line["by"], line["message"]) for line in trail[:3]] == [
        ("manager", "Deactivated ren"),
        ("manager", "Reset the password of ren"),
        ("manager", "Set the roles of ren: annotator"),
    ]


@pytest.mark.parametrize("in_another_project", [True, False])
def test_starting_a_project_gives_no_power_over_other_accounts(cast, segments, in_another_project):
    victim = cast.editor if in_another_project else User.objects.create(username="newcomer")
    own = services.add_project("Mine", "segments", by=cast.outsider)
    assert services.invite(own, victim.username, ["annotator"], by=cast.outsider) == (victim, "")
    with pytest.raises(InputError, match="beyond your projects"):
        services.reset_member_password(own, victim, by=cast.outsider)
    services.set_active(own, victim, False, by=cast.outsider)
    assert User.objects.get(pk=victim.pk).is_active and not granted(victim, own)


def test_refusal_is_shown_on_the_page_that_sent_the_form(cast, segments, pages):
    page = f"/projects/{segments.pk}/members/"
    origin = {"Referer": f"http://testserver{page}"}
    answer = pages(cast.manager).post(f"{page}{cast.manager.pk}/", {"roles": "editor"}, headers=origin, follow=True)
    assert "manager is the only manager" in answer.text


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (r'{"name": "a", "task": "\ud800"}', 400),
        (r'{"name": "a", "task": "segments", "\u0000": 1}', 400),
        ("[" * 100_000, 400),
        (r'{"name": "\ud842\udfb7 C:\\u0000", "task": "segments"}', 201),
    ],
    ids=["half a pair", "NUL", "nesting", "a whole pair and a backslash"],
)
def test_json_that_cannot_be_stored_is_refused(api, cast, body, status):
    assert api(cast.outsider).post("/api/projects/", body, content_type="application/json").status_code == status


def test_the_next_step_is_one_that_the_reader_may_take(descriptions, cast, pages):
    def next_steps():
        shown = (pages(user).get(descriptions.get_absolute_url()) for user in (cast.annotator, cast.researcher))
        return [step.title for page in shown for step in page.context["steps"] if step.is_next]

    assert next_steps() == ["Import", "Import"]
    add_track(descriptions, "Baking", [Cue(0, 3, "A woman bakes.")])
    assert next_steps() == ["Annotate", "Annotate"]
    descriptions.runs.create(number=1, ready_at=timezone.now())
    assert next_steps() == ["Annotate", "Train a run"]
