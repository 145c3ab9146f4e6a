"""Programmes, and runs whose suggestions a test chooses."""

from django.utils import timezone

from annotator import formats
from annotator.corpus.segments import segment_of_cue, segment_of_sentences, sentences_of
from annotator.review.queue import Selection
from annotator.runs.models import Scan, Suggestion
from annotator.runs.scanning import suggestions_stored
from tests.making import add_track

NARRATION = [
    "朝一番の列車に乗りました。",
    "やって来たのは京都です。",
    "千年の都として栄えました。",
    "古い寺が今も残ります。",
    "昼は団子を食べました。",
    "次に向かうのは奈良です。",
    "鹿の歩く公園で知られます。",
    "東京都の西へ帰ります。",
]
CAPTIONS = [
    "A chef is seen in a kitchen and she slices an onion.",
    "The credits roll.",
    "A boy throws a ball and a dog catches it.",
]


def track_of(project, texts, title="Episode 1", **fields):
    cues = [formats.Cue(start=index * 5, end=index * 5 + 4, text=text, raw=text) for index, text in enumerate(texts)]
    return add_track(project, title, cues, **fields)


class Stage:
    def __init__(self, project):
        self.project = project
        self.category = project.categories.first()
        self.track = track_of(project, NARRATION if self.category else CAPTIONS)

    def run(self, category=None):
        """A new run, promoted in place of its category's last."""
        category = category or self.category
        self.project.runs.filter(category=category).update(is_promoted=False)
        number = self.project.runs.count() + 1
        return self.project.runs.create(number=number, category=category, is_promoted=True, ready_at=timezone.now())

    def store(self, run, track, rows):
        stored = Suggestion.objects.bulk_create(Suggestion(run=run, **row) for row in rows)
        Scan.objects.get_or_create(run=run, track=track)
        suggestions_stored.send(Suggestion, run=run, suggestions=stored)
        return list(Suggestion.objects.filter(pk__in=[one.pk for one in stored]).order_by("pk"))

    def suggest(self, *passages, run=None, track=None):
        """Each passage is (first sentence, last sentence, key term, score)."""
        track = track or self.track
        sentences = sentences_of(track)
        rows = [
            segment_of_sentences(sentences[first : last + 1]) | {"key": key, "score": score}
            for first, last, key, score in passages
        ]
        return self.store(run or self.run(), track, rows)

    def describe(self, *rewrites, run=None, track=None):
        """Each rewrite is (sentences, score, flags), for the captions in order."""
        track = track or self.track
        rows = [
            segment_of_cue(cue) | {"description": sentences, "score": score, "flags": flags}
            for cue, (sentences, score, flags) in zip(track.cues.all(), rewrites, strict=False)
        ]
        return self.store(run or self.run(), track, rows)

    def waiting(self, **filters):
        selection = Selection(self.project, self.project.task, **filters)
        rows = selection.narrow(Suggestion.objects.filter(run__in=selection.runs(), waiting__isnull=False))
        assert selection.count() == len(rows)
        return list(rows.order_by("pk"))
