"""What impatient people and bad connections do to a page in Chromium."""

import io
import wave
from contextlib import contextmanager

from django.core.files.base import ContentFile
from playwright.sync_api import expect

from annotator.labelling.models import Mark

# Longer than the burst of presses that a page ignores once one of them has met no item.
GLANCE = 400


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def hold(page, key, repeats=8):
    for _ in range(repeats):
        page.keyboard.down(key)
        page.wait_for_timeout(30)
    page.keyboard.up(key)


def double_click(page, button, between=lambda: None):
    """Both clicks land on the same spot, whatever has come there in between."""
    box = button.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        if count == 1:
            between()


def state(page, name):
    expect(page.locator("#save-state")).to_have_attribute("data-state", name)


def stored_marks(page):
    state(page, "saved")
    return list(Mark.objects.values_list("label", "key", "text"))


def says(page, text):
    expect(page.locator("#said")).to_have_text(text)


def choose(page, side):
    """Where both versions are shown, keep "mine" or "theirs"."""
    page.get_by_text("Keep this one").nth(["mine", "theirs"].index(side)).click()


def shows_both(page, mine, theirs):
    expect(page.locator("#version-mine")).to_contain_text(mine)
    expect(page.locator("#version-theirs")).to_contain_text(theirs)


@contextmanager
def hanging(page, pattern):
    """Requests to these addresses get no answer. The page's warning about leaving is accepted, and yielded."""
    held, warnings = [], []

    def accept(dialog):
        warnings.append(dialog.type)
        dialog.accept()

    page.on("dialog", accept)
    page.route(pattern, lambda route: held.append(route))
    yield warnings
    for route in held:
        route.abort()
    page.unroute(pattern)
    page.remove_listener("dialog", accept)


def sign_out(page):
    page.context.clear_cookies(name="sessionid")


def sign_in_elsewhere(page, user):
    """By the form, in another tab, which also changes the token that the first tab's forms hold."""
    user.set_password("a long password")
    user.save()
    sign_out(page)
    other = page.context.new_page()
    other.goto(page.evaluate("location.origin") + "/account/sign-in/")
    other.fill("[name=username]", user.username)
    other.fill("[name=password]", "a long password")
    with other.expect_navigation():
        other.keyboard.press("Enter")
    other.close()


def silence(seconds, rate=8000):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(bytes(2 * rate * seconds))
    return ContentFile(file.getvalue(), "silence.wav")
