"""A manager's daily tools: the list of programmes, their own fields, deleting, and people who leave."""

import csv
import io
import re
from datetime import timedelta

import openpyxl
import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone
from playwright.sync_api import expect

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.exports.services import export_entries
from annotator.jobs.workers import hour_passed
from annotator.labelling.leases import next_item
from annotator.labelling.models import Assignment
from annotator.media.services import set_media
from annotator.projects import services
from annotator.projects.models import Project
from annotator.review.models import Entry
from annotator.review.services import add_entry
from annotator.teamwork.services import assign
from annotator.transfer.services import finish_import, import_files, restore_import, undo_import
from tests.clips import clip

MANIFEST = (
    "ファイル名,番組名,話数,放送波,ジャンル,権利,key\na.srt,旅,2,総合,紀行,=可,x\nb.srt,旅,1,BS,紀行,,\nc.srt,港,,,,,"
)


@pytest.fixture
def archive(segments, cast):
    texts = {"a": "京都です。", "b": "奈良です。", "c": "長崎です。"}
    files = {f"{name}.srt": f"00:00:01,000 --> 00:00:04,000\n{text}\n".encode() for name, text in texts.items()}
    import_files(segments, files | {"list.csv": MANIFEST.encode("cp932")})
    for track in segments.tracks.all()[:2]:
        add_entry(track, (0, 0), category=segments.categories.first(), key=track.cues.get().text[:2], by=cast.editor)
    return segments


def listed(client, project, **query):
    return "".join(
        row.programme.external_id for row in client.get(project.page_url("programmes"), query).context["rows"]
    )


def later(monkeypatch, days):
    then = timezone.now() + timedelta(days=days)
    monkeypatch.setattr(timezone, "now", lambda: then)


def test_a_manifests_other_columns_are_kept_filtered_on_exported_and_undone(archive, cast, pages, api):
    first = archive.programmes.first()
    assert first.fields == {"話数": "2", "放送波": "総合", "ジャンル": "紀行", "権利": "=可", "key": "x"}
    client = pages(cast.annotator)
    assert "総合" in client.get(first.get_absolute_url()).text
    queries = [{"field": "放送波", "value": "bs"}, {"field": "権利"}, {"value": "紀行"}]
    assert [listed(client, archive, **query) for query in queries] == ["b", "a", "ab"]

    rows = list(
        csv.DictReader(b"".join(export_entries(archive, "csv", by=None).chunks).decode("utf-8-sig").splitlines())
    )
    assert [(row["key"], row["programme key"], row["権利"]) for row in rows] == [
        ("京都", "x", "'=可"),
        ("奈良", "", ""),
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(b"".join(export_entries(archive, "xlsx", by=None).chunks))).active
    assert [cell.value for cell in sheet[2]][-2:] == ["=可", "x"]

    record = import_files(archive, {"m.csv": "管理番号,話数,制作\na,3,札幌".encode()})
    assert (first.fields["話数"], first.fields["制作"]) == ("3", "札幌")
    changed = api(cast.editor).patch(f"/api{first.get_absolute_url()}", {"fields": {"権利": "", "制作": "旭川"}})
    assert "権利" not in changed.data["fields"]
    finish_import(undo_import(record, by=None))
    assert (first.fields["話数"], first.fields["制作"]) == ("2", "旭川")


def test_the_list_sorts(archive, cast, pages):
    orders = ["-id", "-title", "entries", "-entries", "length", "state", "nonsense"]
    assert [listed(pages(cast.editor), archive, sort=order) for order in orders] == [
        "cba",
        "cab",
        "cab",
        "abc",
        "abc",
        "abc",
        "abc",
    ]


def test_a_title_that_two_have_becomes_a_choice(archive, cast, pages):
    page = pages(cast.editor).get(archive.page_url("exports:entries"), {"format": "csv", "programme": "旅"})
    assert re.findall('<option value="([ab])">旅 · ', page.text) == ["a", "b"]


def test_a_selection_is_assigned_set_aside_exported_deleted_and_restored(archive, cast, visit, run_jobs):
    page = visit(cast.manager, archive.page_url("programmes"))

    def press(name, *rows):
        for row in rows:
            page.locator("[name=programmes]").nth(row).check()
        page.get_by_role("button", name=name, exact=True).click()

    expect(page.get_by_role("button", name="Delete")).to_be_disabled()
    press("Assign…", 0, 2)
    page.get_by_label("annotator", exact=True).check()
    press("Assign the ticked programmes")
    expect(page.locator("td .badge.accent")).to_have_count(2)
    press("Set aside for testing", 1)
    expect(page.locator("tbody tr").nth(1)).to_contain_text("Test programme")
    press("Export", 1)
    with page.expect_download() as download:
        press("Download")
    assert set(re.findall("京都|奈良", download.value.path().read_text())) == {"奈良"}

    page.go_back()
    page.locator("[name=programmes]").nth(1).uncheck()
    press("Delete", 0)
    expect(page.get_by_text("People have worked on these programmes")).to_be_visible()
    press("Delete")
    expect(page.locator("tbody tr")).to_have_count(2)
    run_jobs()
    deletion, original = archive.imports.all()
    finish_import(restore_import(deletion, by=cast.manager))
    assert archive.entries.filter(track__published=True).count() == 2 and original.sources.count() == 3


def test_a_deleted_programme_goes_for_good_after_thirty_days(archive, cast, api, run_jobs, monkeypatch):
    route, body = (
        f"/api/projects/{archive.pk}/imports/delete-programmes/",
        {"programmes": [archive.programmes.first().pk]},
    )
    warned = api(cast.editor).post(route, body)
    assert (warned.status_code, warned.data["work"]["entries"]) == (409, 1)
    assert api(cast.editor).post(route, body | warned.data).status_code == 202
    run_jobs()
    for days, left in ((29, 3), (2, 2)):
        later(monkeypatch, days)
        hour_passed.send(None)
        run_jobs()
        assert (archive.programmes.count(), Programme.with_unpublished.count(), Entry.objects.count()) == (
            2,
            left,
            left - 1,
        )


def test_a_deleted_project_is_restored_or_after_thirty_days_leaves_nothing(
    archive, descriptions, cast, api, pages, run_jobs, monkeypatch, django_capture_on_commit_callbacks
):
    import_files(
        archive, {"a.srt": "00:00:01,000 --> 00:00:04,000\n雪です。\n".encode()}, corrects=archive.programmes.first()
    )
    set_media(programme := archive.programmes.first(), ContentFile(clip(), "a.mp4"), by=None)
    route, client = f"/api/projects/{archive.pk}/", pages(cast.manager)
    assert client.post(archive.page_url("projects:delete"), {"confirmation": "Trav"}).status_code == 400
    assert (
        "It can be restored until"
        in client.post(archive.page_url("projects:delete"), {"confirmation": "Travel"}, follow=True).text
    )
    assert [api(cast.manager).get(route).status_code, api(cast.editor).post(f"{route}restore/").status_code] == [
        404,
        404,
    ]
    assert api(cast.manager).post(f"{route}restore/").status_code == 200
    assert api(cast.editor).get(f"{route}entries/").data["count"] == 1

    assert api(cast.manager).delete(route).status_code == 204
    run_jobs()
    later(monkeypatch, 31)
    assert api(cast.manager).post(f"{route}restore/").status_code == 404
    with django_capture_on_commit_callbacks(execute=True):
        for _ in range(2):
            hour_passed.send(None)
            run_jobs()
    assert list(Project.objects.all()) == [descriptions] and not default_storage.exists(programme.media)
    left = {model._meta.app_label for model in apps.get_models() if model._base_manager.exists()}
    assert left <= {"accounts", "projects", "sessions", "contenttypes", "auth"}


def test_inviting_or_resetting_twice_acts_once_and_shows_the_password_once(segments, cast, pages):
    client, members = pages(cast.manager), segments.page_url("projects:members")
    for route, form in (
        (members, {"username": "ren", "roles": "annotator", "once": "1"}),
        (None, {"action": "reset", "once": "2"}),
    ):
        route = route or f"{members}{User.objects.get(username='ren').pk}/"
        client.post(route, form)
        password = client.post(route, form, follow=True).context["password"]
        assert password not in client.post(route, form, follow=True).text
        assert User.objects.get(username="ren").check_password(password)


@pytest.mark.parametrize("how", ["deactivate", "remove"])
def test_a_person_who_leaves_gives_their_work_back_also_with_a_project_of_their_own(archive, cast, pages, how):
    ren, _ = services.invite(archive, "ren", ["annotator"], by=cast.manager)
    ren.may_create_projects = True
    services.add_project("Ren's", "segments", by=ren)
    first, second, third = archive.programmes.all()
    assert next_item(archive, "segments", by=ren).track.programme == first
    assign(archive, [second], [ren], by=None)
    assign(archive, [third], [ren, cast.manager], by=None)
    pages(cast.manager).post(f"{archive.page_url('projects:members')}{ren.pk}/", {"action": how})
    assert User.objects.get(pk=ren.pk).is_active == (how == "remove")
    assert list(Assignment.objects.values_list("programme", "user")) == [(third.pk, cast.manager.pk)]
    assert next_item(archive, "segments", by=cast.annotator).track.programme == first
    assert next_item(archive, "segments", besides=[first.pk], by=cast.annotator).track.programme == second


def test_the_export_page_asks_which_of_two_namesakes(archive, cast, visit):
    page = visit(cast.editor, archive.page_url("exports:entries"))
    page.locator("[name=programme]").fill("旅")
    page.keyboard.press("Enter")
    page.locator("select[name=programme]").select_option("b")
    with page.expect_download() as download:
        page.locator("form:has([name=format]) button.primary").click()
    assert "programme=b" in download.value.url


def test_a_double_click_on_invite_and_a_reload_after_reset_leave_the_shown_password_valid(segments, cast, visit):
    page = visit(cast.manager, segments.page_url("projects:members"))
    page.on("dialog", lambda dialog: dialog.accept())
    form, secret = page.locator("form", has_text="Invite someone"), page.locator(".secret")
    form.locator("[name=username]").fill("ren")
    form.locator("[value=annotator]").check()
    form.get_by_role("button", name="Invite").dblclick()
    first = secret.inner_text()
    assert User.objects.get(username="ren").check_password(first)

    page.locator("tr", has=page.get_by_role("rowheader", name="ren")).get_by_text("Reset password").click()
    expect(secret).not_to_have_text(first)
    second = secret.inner_text()
    page.reload()
    expect(secret).to_have_count(0)
    assert User.objects.get(username="ren").check_password(second)


def test_the_members_page_deactivates_and_removes_the_owner_of_another_project(archive, cast, visit):
    ren, _ = services.invite(archive, "ren", ["annotator"], by=cast.manager)
    ren.may_create_projects = True
    services.add_project("Ren's", "segments", by=ren)
    assign(archive, [archive.programmes.first()], [ren], by=None)
    page = visit(cast.manager, archive.page_url("projects:members"))
    page.on("dialog", lambda dialog: dialog.accept())
    row = page.locator("tr", has=page.get_by_role("rowheader", name="ren"))
    row.get_by_role("button", name="Deactivate").click()
    expect(row.get_by_text("Deactivated")).to_be_visible()
    assert not Assignment.objects.exists()
    row.get_by_role("button", name="Remove").click()
    expect(row).to_have_count(0)
