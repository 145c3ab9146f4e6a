"""Both loops, from an empty project to a downloaded CSV, in Chromium against `togaki serve` and its workers."""

import csv
import re

from playwright.sync_api import expect

from tests.servers import OWN_PASSWORD
from tests.system.material import ENGLISH, JAPANESE

PATIENCE = 240_000


class Team:
    """Starts a project in the browser, with a person for each role, who take turns at one tab."""

    def __init__(self, togaki, page, task):
        togaki.serve("--processes", "1")
        self.page, self.url = page, togaki.url
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        self.passwords = dict(re.findall(r"Sign in as (\S+) +password (\S+)", togaki.log.read_text()))
        self.sign_in("administrator")
        self.follow("New project")
        page.get_by_label("Name").fill("Archive")
        for each in ("Segments", "Descriptions"):
            page.get_by_role("checkbox", name=re.compile(f"^{each}")).set_checked(each == task)
        self.press("Create the project")
        self.go("Members")
        for role in ("Annotator", "Researcher", "Editor"):
            form = page.locator("form", has_text="Invite someone")
            form.get_by_label("User name").fill(role.lower())
            form.get_by_label("Annotator").uncheck()
            form.get_by_label(role).check()
            self.press("Invite")
            expect(page.get_by_text(f"Give {role.lower()} this password")).to_be_visible()
            self.passwords[role.lower()] = page.locator(".secret").inner_text()

    def sign_in(self, name):
        self.page.context.clear_cookies()
        self.page.goto(self.url)
        self.page.get_by_label("User name").fill(name)
        self.page.get_by_label("Password").fill(self.passwords[name])
        self.press("Sign in")
        if self.passwords[name] != OWN_PASSWORD:
            for field in ("new_password1", "new_password2"):
                self.page.fill(f"[name={field}]", OWN_PASSWORD)
            self.press("Change the password")
            self.passwords[name] = OWN_PASSWORD

    def become(self, name):
        self.sign_in(name)
        self.follow("Archive")

    def follow(self, name):
        self.page.locator("main").get_by_role("link", name=name).first.click()

    def go(self, section):
        self.page.locator(".sidebar").get_by_role("link", name=section, exact=True).click()
        self.page.wait_for_load_state()

    def press(self, name):
        self.page.locator("main").get_by_role("button", name=name, exact=True).click()

    def upload(self, paths):
        self.go("Import")
        self.page.locator("input[type=file]").set_input_files(paths)
        self.press("Preview")
        self.press("Import")
        expect(self.page.get_by_role("link", name="See the programmes")).to_be_visible()

    def train(self, preset, **options):
        self.go("Runs")
        self.follow("Train a run")
        self.page.locator("[name=preset]").select_option(preset)
        self.page.get_by_text("More options").click()
        for name, value in options.items():
            field = self.page.locator(f"[name={name}]")
            field.set_checked(value) if isinstance(value, bool) else field.fill(str(value))
        self.press("Train")

    def entries(self):
        self.go("Export")
        with self.page.expect_download() as download:
            self.press("Download")
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


def saved(page, key):
    with page.expect_response(lambda answer: answer.request.method == "POST" and answer.status == 201):
        page.keyboard.press(key)


def test_segments_from_captions_to_entries(togaki, browser_page):
    team, page = Team(togaki, browser_page, "Segments"), browser_page
    team.become("researcher")
    team.upload(sorted(JAPANESE.glob("*.srt")))
    team.train("paper", samples=False)
    expect(page.get_by_role("alert").first).to_contain_text(re.compile(r"\d+ more"))
    team.upload([JAPANESE / "marks.csv", JAPANESE / "places.jsonl"])

    team.become("annotator")
    team.go("Programmes")
    team.follow("michinoku")
    page.locator(".tabs a[href*='/transcript/']").click()
    page.get_by_text("まだ暗いうちでした").first.click()
    expect(page.locator("#terms [aria-pressed=true]")).to_contain_text("東京")
    saved(page, "n")

    team.become("researcher")
    team.train("paper", particles=100, steps=60, pool=2000, folds=2)
    expect(page.get_by_role("link", name="See the suggestions")).to_be_visible()

    team.become("editor")
    team.go("Review")
    card = page.locator(".suggestion:visible")
    key = card.locator("h2").first.inner_text()
    expect(card.locator(".score").first).to_have_text(re.compile(r"[01]\.\d\d"))
    expect(card.locator(".grounds svg").first).to_be_visible()
    saved(page, "a")
    page.keyboard.press("r")
    saved(page, "1")
    [entry] = team.entries()
    assert {key, "place", "editor"} <= set(entry.values())


def test_descriptions_from_captions_to_entries(togaki, browser_page):
    team, page = Team(togaki, browser_page, "Descriptions"), browser_page
    team.become("researcher")
    team.upload([ENGLISH / "described.jsonl", ENGLISH / "undescribed.json"])

    team.become("annotator")
    team.go("Describe")
    expect(page.locator("#action, #caption").last).to_be_attached()
    page.wait_for_load_state("networkidle")
    page.locator("#sentences").fill("A person waves.")
    saved(page, "Control+Enter")

    team.become("researcher")
    team.train("pointer-generator", epochs=2, beam_size=1)
    expect(page.get_by_role("link", name="See the suggestions")).to_be_visible()

    team.become("editor")
    team.go("Review")
    card = page.locator(".suggestion:visible")
    while not card.get_by_role("columnheader", name="Reference").count():
        expect(card).to_be_visible()
        expect(card.get_by_text(re.compile(r"^AE \d"))).to_have_count(0)
        page.keyboard.press("j")
    expect(card.get_by_text(re.compile(r"^AE [01]\.\d\d"))).to_be_visible()
    page.keyboard.press("e")
    card.locator("textarea").fill("A person waves.")
    saved(page, "Control+Enter")
    saved(page, "a")
    # The one accepted as it stood may be None, which makes no entry.
    assert "A person waves." in [entry["text"] for entry in team.entries()]
