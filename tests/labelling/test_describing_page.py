import pytest
from playwright.sync_api import expect

from annotator.exports.services import export_labels
from annotator.labelling.describing import draft_for
from annotator.labelling.models import Activity, Description
from annotator.labelling.services import save_description
from annotator.projects.services import add_project
from annotator.transfer.services import import_files
from tests.browsing import double_click, hold, press, says, state


@pytest.fixture
def page(visit, cast, descriptions, cues):
    draft_for(cues[0])  # loads the English pipeline, which on a busy machine can outlast a request
    page = visit(cast.annotator, f"/projects/{descriptions.pk}/label/")
    shows(page, cues[0])
    return page


def shows(page, cue):
    expect(page.locator("#caption")).to_have_text(cue.text)


def submit(page, text):
    page.keyboard.insert_text(text)
    page.keyboard.press("Control+Enter")


def stored():
    return list(Description.objects.values_list("sentences", flat=True))


def test_a_morning_of_describing_by_keys_alone(page, cues):
    expect(page.locator("#draft")).to_contain_text("A woman takes out a tray.")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")

    shows(page, cues[1])
    expect(page.locator("#draft")).to_contain_text("She slices the bread.")  # a draft counts only once it was shown
    page.keyboard.type("She sliced the bread.\n")
    expect(page.locator("#checks .hint")).to_contain_text("present tense")
    expect(page.locator("#caption .linked")).to_have_text("She slices the bread")
    page.keyboard.press("Alt+L")
    expect(page.locator("#pick-text")).to_be_focused()
    page.locator("#pick-text").evaluate("field => field.setSelectionRange(31, 33)")  # within "talking", after 🍞
    page.keyboard.press("Enter")
    expect(page.locator("#checks .quote")).to_have_text(["She slices the bread", "talking."])
    page.locator("#caption .linked").last.click()
    expect(page.locator("#checks .quote")).to_have_text(["She slices the bread"])
    page.keyboard.press("Enter")

    shows(page, cues[2])
    page.keyboard.press("?")
    expect(page.locator("#help")).to_contain_text("Save as None")
    page.keyboard.press("Escape")
    expect(page.locator("#help")).to_be_hidden()
    page.keyboard.press("ArrowLeft")
    shows(page, cues[3])
    page.keyboard.press("Alt+Z")
    says(page, "Taken back: None")
    submit(page, "Someone rolls.")
    shows(page, cues[3])
    page.keyboard.press("Alt+X")
    expect(page.locator("#note-text")).to_be_focused()
    page.keyboard.type("Too short\n")
    expect(page.locator("#finished")).to_be_visible()
    state(page, "saved")

    accepted, written, corrected = Description.objects.all()
    assert (accepted.sentences, accepted.draft_change) == (accepted.draft, 0)
    assert [cues[1].text[start:end] for start, end in written.links[0]] == ["She slices the bread"]
    assert 0 < written.draft_change < 1
    assert (corrected.sentences, corrected.version) == (["Someone rolls."], 1)
    assert Activity.objects.get(action="skipped").note == "Too short"


def test_a_sentence_may_be_any_word(page):
    submit(page, "constructor\n__proto__")
    state(page, "saved")
    assert stored() == [["constructor", "__proto__"]]


def test_the_enter_that_confirms_a_conversion_does_not_submit(page, cues):
    session = page.context.new_cdp_session(page)

    def enter(code):
        session.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": code})

    def convert():
        session.send("Input.imeSetComposition", {"text": "かくにん", "selectionStart": 4, "selectionEnd": 4})
        enter(13)
        session.send("Input.insertText", {"text": "確認"})
        enter(229)  # as Safari sends it, after the conversion has ended

    page.keyboard.type("A woman bakes.\n")
    enter(229)
    convert()
    expect(page.locator("#sentences")).to_have_value("A woman bakes.\n確認")
    page.keyboard.press("Alt+C")
    expect(page.locator("#note-text")).to_be_focused()
    convert()
    expect(page.locator("#note-text")).to_be_visible()
    assert not Activity.objects.exists()
    page.keyboard.press("Enter")
    expect(page.locator("#history")).to_contain_text("確認")
    assert stored() == []


def test_typing_and_unsent_work_outlive_a_reload_and_a_dropped_connection(page, cues):
    page.keyboard.type("A woman op")
    state(page, "typing")
    page.reload()
    expect(page.locator("#sentences")).to_have_value("A woman op")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/descriptions/", lose_the_answer)
    submit(page, "ens the oven.")
    shows(page, cues[1])
    submit(page, "She talks.")
    state(page, "offline")
    assert stored() == [["A woman opens the oven."]]
    page.unroute_all(behavior="wait")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    shows(page, cues[2])
    state(page, "saved")
    assert stored() == [["A woman opens the oven."], ["She talks."]]
    assert Activity.objects.count() == 2


def test_work_waits_for_its_own_author_to_sign_in_again(page, cast, pages, live_server):
    def sign_in(user):
        cookie = pages(user).cookies["sessionid"]
        page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])

    page.context.clear_cookies(name="sessionid")
    submit(page, "A woman bakes.")
    state(page, "signedOut")
    expect(page.locator("#signed-out")).to_be_visible()
    sign_in(cast.manager)
    with page.expect_response("**/descriptions/") as answer:
        page.evaluate("dispatchEvent(new Event('focus'))")
    assert (answer.value.status, stored()) == (401, [])
    sign_in(cast.annotator)
    state(page, "saved")
    assert Description.objects.get().author == cast.annotator


def test_a_second_tab_shares_the_typing_and_a_stale_edit_shows_both_versions(page, cast, cues):
    other = page.context.new_page()
    other.goto(page.url)
    shows(other, cues[0])
    page.keyboard.type("A woman bakes.")
    expect(other.locator("#sentences")).to_have_value("A woman bakes.")
    page.keyboard.press("Control+Enter")
    shows(page, cues[1])
    state(page, "saved")
    submit(other, "\nShe smiles.")
    expect(other.locator("#version-mine")).to_have_text("A woman bakes.She smiles.")
    expect(other.locator("#version-theirs")).to_have_text("A woman bakes.")
    other.get_by_role("button", name="Keep this one").first.click()
    state(other, "saved")
    assert stored() == [["A woman bakes.", "She smiles."]]

    save_description(cues[1], ["She cuts."], by=cast.annotator)
    submit(page, "She saws.")
    page.get_by_role("button", name="Keep this one").last.click()
    state(page, "saved")
    assert stored()[1] == ["She cuts."]


def linked(description):
    return [[description.cue.text[start:end] for start, end in spans] for spans in description.links]


def test_a_double_click_or_a_held_key_describes_one_caption(page, cues):
    double_click(page, page.get_by_role("button", name="← None"), lambda: shows(page, cues[1]))
    hold(page, "ArrowLeft")
    shows(page, cues[2])
    page.keyboard.type("Someone rolls.\n")
    hold(page, "Enter")
    shows(page, cues[3])
    state(page, "saved")
    assert stored() == [[], [], ["Someone rolls."]]
    expect(page.locator("#sentences")).to_have_value("")


def test_a_rewritten_description_gets_links_for_its_new_text(visit, cast, descriptions, cues):
    save_description(cues[0], ["A woman opens the oven."], links=[[[0, 22]]], by=cast.annotator)
    page = visit(cast.annotator, f"/projects/{descriptions.pk}/label/?cue={cues[0].pk}")
    expect(page.locator("#checks .quote")).to_have_text("A woman opens the oven")
    page.keyboard.press("Control+A")
    page.keyboard.type("A woman takes out a tray.")
    expect(page.locator("#checks .quote").last).to_contain_text("takes out a tray")
    page.keyboard.press("Control+Enter")
    state(page, "saved")
    assert "oven" not in " ".join(linked(Description.objects.get())[0])


def test_mending_a_sentence_keeps_the_words_that_the_person_linked(visit, cast, descriptions, cues):
    save_description(cues[1], ["She sliced the bread."], links=[[[2, 22], [29, 37]]], by=cast.annotator)
    page = visit(cast.annotator, f"/projects/{descriptions.pk}/label/?cue={cues[1].pk}")
    expect(page.locator("#checks .hint")).to_be_visible()
    page.fill("#sentences", "She slices the bread.")
    expect(page.locator("#checks .hint")).to_be_hidden()
    expect(page.locator("#checks .quote")).to_have_text(["She slices the bread", "talking."])


def test_a_sentence_typed_under_the_draft_none_is_the_only_one(visit, cast, descriptions, cues, browser_page):
    browser_page.route("**/draft/", lambda route: route.fulfill(json={"sentences": []}))
    page = visit(cast.annotator, f"/projects/{descriptions.pk}/label/")
    expect(page.locator("#draft-text")).to_have_text("None")
    press(page, "ArrowRight")
    submit(page, "A woman bakes.")
    expect(page.locator("#draft-text")).to_be_visible()
    press(page, "ArrowRight", "Enter")
    shows(page, cues[2])
    state(page, "saved")
    assert stored() == [["A woman bakes."], []]


def test_text_is_still_in_the_box_after_a_skip_a_none_and_a_line_that_is_too_long(page, cues):
    box = page.locator("#sentences")
    page.keyboard.type("A woman ba")
    press(page, "Alt+X")
    page.keyboard.type("Unclear\n")
    shows(page, cues[1])
    press(page, "Alt+Z")
    expect(box).to_have_value("A woman ba")
    press(page, "Alt+N")
    shows(page, cues[1])
    press(page, "Alt+Z")
    expect(box).to_have_value("A woman ba")
    submit(page, "k" * 1000)
    expect(page.locator("#toast")).to_contain_text("1000 characters")
    expect(box).to_have_value("A woman ba" + "k" * 1000)
    shows(page, cues[0])


def test_text_that_the_server_refuses_comes_back_to_be_corrected(page, cues):
    submit(page, "A woman\0bakes.")
    expect(page.locator("#versions-reason")).to_contain_text("NUL")
    page.get_by_role("button", name="Correct it").click()
    expect(page.locator("#sentences")).to_have_value("A woman\0bakes.")
    shows(page, cues[0])


def test_a_description_that_is_written_offline_gets_its_links(page):
    page.context.set_offline(True)
    submit(page, "A woman takes a tray.\nShe opens the oven.")
    state(page, "offline")
    page.context.set_offline(False)
    state(page, "saved")
    assert [quotes[-1] for quotes in linked(Description.objects.get())] == ["a tray", "opens the oven"]


def test_undo_brings_back_what_stood_before_and_keeps_the_text(visit, cast, descriptions, cues):
    save_description(cues[0], ["A woman bakes."], links=[[[0, 7]]], by=cast.annotator)
    page = visit(cast.annotator, f"/projects/{descriptions.pk}/label/?cue={cues[0].pk}")
    shows(page, cues[0])
    submit(page, "She smiles.")
    shows(page, cues[1])
    press(page, "ArrowLeft")
    state(page, "saved")
    assert stored() == [["A woman bakes.", "She smiles."], []]
    press(page, "Alt+Z", "Alt+Z")
    expect(page.locator("#sentences")).to_have_value("A woman bakes.\nShe smiles.")
    state(page, "typing")
    assert list(Description.objects.values_list("sentences", "links")) == [(["A woman bakes."], [[[0, 7]]])]
    press(page, "Control+Enter")
    shows(page, cues[1])
    state(page, "saved")
    assert stored() == [["A woman bakes.", "She smiles."]]


def test_corrected_links_are_exported_and_import_again(page, descriptions):
    page.keyboard.type("A woman opens the oven.")
    expect(page.locator("#checks .quote")).to_have_text("A woman opens the oven")
    press(page, "Alt+L")
    page.locator("#pick-text").evaluate("field => field.setSelectionRange(40, 41)")
    press(page, "Enter", "Control+Enter")
    state(page, "saved")
    exported = b"".join(export_labels(descriptions, "descriptions", by=None).chunks)
    elsewhere = add_project("Copy", "descriptions", by=None)
    import_files(elsewhere, {"labels.jsonl": exported})
    assert linked(elsewhere.descriptions.get()) == [["A woman opens the oven", "tray."]]
