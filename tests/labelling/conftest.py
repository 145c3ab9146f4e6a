from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from annotator import formats
from annotator.accounts.models import User
from annotator.corpus.segments import sentences_of
from annotator.projects.services import set_roles
from annotator.runs.interface import segment_app
from tests.making import add_track

NARRATION = [
    "朝の列車で海へ向かいます。",
    "ここは港町、尾道です。坂の多い",
    "町として知られています。",
    "𠮷田さんは🍊を積んで広島へ出かけます。",
    "倉敷は白壁の蔵が並ぶ町です。",
    "夕方には雨が上がりました。",
    "お土産は岡山で買ったお菓子です。",
]
CAPTIONS = [
    "A woman opens the oven and takes out a tray.",
    "🍞 She slices the bread while talking.",
    "The credits roll.",
    "A boy waved.",
]


def timed(texts):
    return [formats.Cue(4.0 * index, 4.0 * index + 3.5, text) for index, text in enumerate(texts)]


@pytest.fixture
def add_texts():
    return lambda project, texts, title="More", **fields: add_track(project, title, timed(texts), **fields)


@pytest.fixture
def track(segments):
    return add_track(segments, "瀬戸内の旅", timed(NARRATION))


@pytest.fixture
def video(descriptions):
    return add_track(descriptions, "Baking", timed(CAPTIONS))


@pytest.fixture
def cues(video):
    return list(video.cues.all())


@pytest.fixture
def add_annotator():
    def add(project, name="colleague"):
        user = User.objects.create(username=name)
        set_roles(project, user, ["annotator"], by=None)
        return user

    return add


@pytest.fixture
def calls(api):
    """`calls(project, user).post("next/", ...)` calls a route of that project."""

    def client(project, user):
        session, base = api(user), f"/api/projects/{project.pk}/"
        return SimpleNamespace(
            get=lambda route, **query: session.get(base + route, query),
            post=lambda route, **body: session.post(base + route, body),
            patch=lambda route, **body: session.patch(base + route, body),
            delete=lambda route: session.delete(base + route),
        )

    return client


@pytest.fixture
def mark(calls, track):
    """`mark(user, first, last, key, label)` marks those sentences of `programme` through the API."""

    def post(user, first, last, key, label="positive", **more):
        sentences = sentences_of(track)
        place = {"first_cue": sentences[first].first_cue_id, "start_offset": sentences[first].start_offset}
        place |= {"last_cue": sentences[last].last_cue_id, "end_offset": sentences[last].end_offset}
        body = {"category": "place", "key": key, "label": label} | place | more
        return calls(track.project, user).post("marks/", **body)

    return post


@pytest.fixture
def parser(segments):
    """Loading it can outlast a request on a busy machine."""
    segment_app().key_terms(segments.categories.first(), ["尾道です。"])


@pytest.fixture
def open_transcript(visit, cast, track):
    def open_page():
        page = visit(cast.annotator, f"/projects/{track.project_id}/programmes/{track.programme_id}/transcript/")
        expect(page.locator("#lines .selected")).to_be_visible()
        return page

    return open_page
