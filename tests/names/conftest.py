import pytest

from annotator.review.services import add_entry
from tests.review.making import track_of


@pytest.fixture
def approve(segments, cast):
    """`approve(key, *sentences)` makes a programme, and an entry of its last sentence."""

    def make(key, *sentences, kind="place", **options):
        sentences = sentences or [f"{key}です。"]
        track = track_of(segments, sentences, f"Episode {segments.programmes.count() + 1}")
        category, last = segments.categories.get(name=kind), len(sentences) - 1
        return add_entry(track, (last, last), category=category, key=key, **options, by=cast.editor).entry

    return make


@pytest.fixture
def editor(api, cast, segments):
    """`editor("post", "names/", {...})` calls the API, and checks the status."""

    def call(method, route, data=None, status=None, **options):
        answer = getattr(api(cast.editor), method)(f"/api/projects/{segments.pk}/{route}", data, **options)
        assert answer.status_code == status if status else answer.status_code < 300, answer.content
        return answer.getvalue() if answer.streaming else answer.content and answer.json()

    return call
