from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from annotator.text.messages import InputError
from rewriter.evaluation import queue, studies

REFERENCES = [[f"Diver {number} waves."] for number in range(12)]


def rewriting(verb):
    return [(reference, [reference[0].replace("waves", verb)]) for reference in REFERENCES]


def align_all(project, user, agree=lambda item: "waving" in item.candidates[0]):
    asked = 0
    while item := queue.next_item(project, by=user)[0]:
        queue.save_alignment(project, item.id, [[0, 0]] if agree(item) else [], by=user)
        asked += 1
    return asked


def test_the_sample_depends_on_the_seed_and_not_on_the_runs(descriptions, add_run):
    first, second = add_run(rewriting("bows")), add_run(rewriting("dives")[::-1])

    def drawn(runs, seed):
        return [one["caption"] for one in studies.add_study(descriptions, runs, 5, seed, by=None).sample]

    assert drawn([first], 1) == drawn([second, first], 1) != drawn([first], 2)
    assert len(set(drawn([first], 1))) == 5


def test_runs_without_common_captions_make_no_study(cast, descriptions, add_run, pages):
    runs = [add_run(rewriting("bows")[:3]).pk, add_run(rewriting("bows")[3:]).pk]
    form = {"runs": runs, "size": 200, "seed": 0}
    page = pages(cast.researcher).post(reverse("evaluation:new-study", args=[descriptions.pk]), form)
    assert "not tested on the same captions" in page.text
    assert not descriptions.studies.exists()


def test_a_pair_is_asked_once_across_runs_and_studies(cast, descriptions, add_run):
    runs = [add_run(rewriting(verb)) for verb in ("is waving", "is waving", "waves", "bows")]
    study = studies.add_study(descriptions, runs, 5, by=None)
    assert align_all(descriptions, cast.annotator) == 10
    assert [row["ae"] for row in studies.standing_of(study).figures()["runs"]] == [1, 1, 1, 0]
    studies.delete_study(study, by=cast.researcher)
    studies.add_study(descriptions, runs, 6, by=None)
    assert align_all(descriptions, cast.researcher) == 2


def test_copies_of_the_reference_do_not_flatter_an_unfinished_study(descriptions, add_run):
    study = studies.add_study(descriptions, [add_run(rewriting("waves")[:6] + rewriting("bows")[6:])], by=None)
    first_doubt = [drawn["video"] >= 6 for drawn in study.sample].index(True)
    standing = studies.standing_of(study)
    assert (len(standing.finished), standing.waiting) == (first_doubt, 6)


def test_a_later_run_joins_on_the_same_sample(cast, descriptions, add_run, api):
    client, base = api(cast.researcher), f"/api/projects/{descriptions.pk}/studies/"
    study = client.post(base, {"runs": [add_run(rewriting("waves")).pk]}).json()
    joined = client.post(f"{base}{study['id']}/runs/", {"run": add_run(rewriting("bows")).pk}).json()
    assert (study["manual"]["waiting"], joined["manual"]["waiting"]) == (0, 12)
    refused = client.post(f"{base}{study['id']}/runs/", {"run": add_run(rewriting("bows")[2:]).pk})
    assert "not tested on 2 of" in refused.json()["detail"]


def test_two_people_get_different_captions_until_a_lease_runs_out(cast, descriptions, add_run):
    studies.add_study(descriptions, [add_run(rewriting("bows")), add_run(rewriting("dives"))], 1, by=None)
    held, _ = queue.next_item(descriptions, by=cast.annotator)
    assert queue.next_item(descriptions, by=cast.annotator) == (held, 2)
    assert queue.next_item(descriptions, by=cast.researcher) == (None, 2)
    descriptions.alignment_leases.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert queue.next_item(descriptions, by=cast.researcher) == (held, 2)


def test_a_rewrite_saved_while_the_queue_is_worked_out_is_not_served_again(cast, descriptions, add_run, monkeypatch):
    studies.add_study(descriptions, [add_run(rewriting("bows"))], 1, by=None)
    held, _ = queue.next_item(descriptions, by=cast.annotator)

    def overtaken(project):
        monkeypatch.undo()
        verdicts = studies.verdicts_of(project)
        queue.save_alignment(project, held.id, [], by=cast.annotator)
        queue.next_item(project, by=cast.annotator)
        return verdicts

    monkeypatch.setattr(queue, "verdicts_of", overtaken)
    assert queue.next_item(descriptions, by=cast.researcher) == (None, 0)


def test_links_that_another_verdict_overruled_can_be_restored(cast, descriptions, add_run):
    runs = [add_run([(["He naps."], rewrite)]) for rewrite in (["He sleeps."], ["He sleeps.", "He waves."])]
    study = studies.add_study(descriptions, runs[:1], by=None)
    first, _ = queue.next_item(descriptions, by=cast.annotator)
    queue.save_alignment(descriptions, first.id, [[0, 0]], by=cast.annotator)
    studies.add_run(study, runs[1], by=None)

    def aes():
        return [row["ae"] for row in studies.standing_of(study).figures()["runs"]]

    align_all(descriptions, cast.annotator, lambda item: False)
    assert aes() == [0, 0]
    assert [queue.save_alignment(descriptions, first.id, [[0, 0]], by=cast.annotator)[1] for _ in "ab"] == [True, False]
    assert aes() == [1, 0.5]


def test_a_study_has_figures_while_a_run_joins_it(descriptions, add_run):
    study = studies.add_study(descriptions, [add_run(rewriting("waves"))], by=None)
    standing = studies.standing_of(study)
    studies.add_run(study, add_run(rewriting("bows")), by=None)
    assert [row["ae"] for row in standing.figures()["runs"]] == [1]


def test_a_caption_that_recurs_keeps_each_programmes_rewrite(descriptions, add_run):
    sides = [(["He naps."], ["He naps."]), (["He naps."], [])]
    study = studies.add_study(descriptions, [add_run(sides), add_run(sides)], by=None)
    studies.add_run(study, add_run(sides), by=None)
    assert [row["ae"] for row in studies.standing_of(study).figures()["runs"]] == [0.5] * 3


def test_aligning_by_api_names_no_run_and_can_be_repeated(cast, descriptions, add_run, api):
    studies.add_study(descriptions, [add_run(rewriting("bows"))], 1, by=None)
    client, base = api(cast.annotator), f"/api/projects/{descriptions.pk}/alignments/"
    item = client.post(f"{base}next/").json()
    assert set(item) == {"id", "caption", "references", "candidates", "links", "version"}
    for links in ([[0, 1]], [[-1, 0]], [[0]], [[True, 0]], [[0.0, 0]], "0-0", {"0": 0}):
        assert client.post(base, {"item": item["id"], "links": links}).status_code == 400
    assert client.post(base, {"item": "unknown", "links": []}).status_code == 400
    assert [client.post(base, {"item": item["id"], "links": []}).status_code for _ in range(2)] == [201, 200]
    assert client.post(f"{base}next/").status_code == 204
    api(cast.researcher).post(base, {"item": item["id"], "links": [[0, 0]]})
    assert [api(user).get(base).json()["count"] for user in (cast.annotator, cast.editor)] == [1, 2]
    assert [api(user).post(f"{base}next/").status_code for user in (cast.editor, cast.outsider)] == [403, 404]


def test_the_aligners_are_checked_against_peoples_links(cast, descriptions, add_run, pages, run_jobs, without_parser):
    study = studies.add_study(descriptions, [add_run(rewriting("waves back")), add_run(rewriting("bows"))], by=None)
    with pytest.raises(InputError, match="Align 10 more"):
        studies.start_analysis(study, by=cast.researcher)
    align_all(descriptions, cast.annotator, lambda item: "back" in item.candidates[0])
    browser = pages(cast.researcher)
    browser.post(reverse("evaluation:analyse", args=[descriptions.pk, study.pk]), {"scorers": ["rouge", "sultan"]})
    run_jobs()
    study.refresh_from_db()
    (rouge,) = study.analysis["aligners"]
    # "Bows" scores 2/3 and "waves back" 6/7, so the paper's 0.5 tells them not apart.
    assert (rouge["missed"]["default"]["recall"], rouge["missed"]["fitted"]["f1"]) == (0, 1)
    assert rouge["fitted"]["spearman"] == pytest.approx(1)
    page = browser.get(study.get_absolute_url()).text
    assert "absent_pipeline is not installed" in page
    assert "People left 12 of 24 sentences" in page

    descriptions.manual_alignments.update(links=[])
    corrected = browser.get(study.get_absolute_url())
    assert "has moved on" in corrected.text and "People left" not in corrected.text
    assert [row["automatic"] for _, _, row in corrected.context["rows"]] == [0, 0]


def test_linking_by_keyboard_and_mouse(cast, descriptions, add_run, visit):
    sides = (
        ["A cook trims a leek.", "She hums."],
        ["She is humming.", "A cook is trimming a leek.", "<i>Steam</i> rises."],
    )
    study = studies.add_study(descriptions, [add_run([sides])], by=None)
    page = visit(cast.annotator, reverse("evaluation:align", args=[descriptions.pk]))

    def shows(missed, surplus, ae, lines):
        expect(page.locator("output")).to_have_text([missed, surplus, ae])
        expect(page.locator(".sentence-links > svg path")).to_have_count(lines)

    shows("2", "3", "0.00", 0)
    assert "Run" not in page.inner_text("main")
    page.keyboard.press("a")
    shows("0", "1", "0.67", 2)
    page.keyboard.press("u")
    page.keyboard.press("2")
    shows("1", "2", "0.17", 1)
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Everything is aligned")).to_be_visible()
    assert descriptions.manual_alignments.get().links == [[0, 1], [1, 0]]

    page.get_by_text("Correct the last one").click()
    shows("0", "1", "0.67", 2)
    page.get_by_role("button", name="She hums.").click()
    page.get_by_role("button", name="<i>Steam</i> rises.").click()
    shows("0", "0", "1.00", 3)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Everything is aligned")).to_be_visible()
    assert studies.standing_of(study).figures()["runs"][0]["ae"] == 1
