"""The classifier as the platform sees it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from annotator.corpus.models import Category, Track
from annotator.corpus.segments import segment_of_sentences
from annotator.labelling.settled import finished_tracks
from annotator.pages.panels import Panel
from annotator.pages.tags import percent
from annotator.projects.models import Project
from annotator.runs.archives import folder_of
from annotator.runs.interface import Candidate, Contest, Guess, SegmentModelApp, Trained
from annotator.runs.models import Run, Suggestion
from annotator.text.messages import InputError
from annotator.text.progress import Progress, Stage
from classifier import panels, run_page, stored, testing
from classifier.datasets import Tracks, project_examples
from classifier.engine import starter
from classifier.engine.explaining import explain
from classifier.engine.lessons import Lessons
from classifier.engine.options import FEWEST_OF_EACH
from classifier.engine.parsing import parse
from classifier.engine.scanning import propose
from classifier.engine.selection import informativeness
from classifier.engine.transcript import Utterance
from classifier.engine.trees import Example, check_enough
from classifier.engine.words import as_written, normalise
from classifier.forms import TrainingOptions, engine_options
from classifier.rules import key_finder, known_terms, rules_of
from classifier.scans import Scanner

LONGEST_KEY = 200
# Read as plain rows, since building the models took a tenth of a scan.
SENTENCE_FIELDS = ("track_id", "first_cue_id", "start_offset", "last_cue_id", "end_offset", *Utterance._fields)


def _has_starter(category: Category, options: dict[str, Any]) -> bool:
    return bool(options["samples"]) and category.name in starter.CATEGORIES


class ClassifierApp(SegmentModelApp):
    options_form = TrainingOptions

    def check_ready(self, project: Project, category: Category | None, options: dict[str, Any]) -> None:
        if category is None:
            raise InputError("Add a category first.")
        engine_options(options)
        if not _has_starter(category, options):
            examples = project_examples(category)
            # A finished programme's negatives are not known until it is parsed.
            finished = finished_tracks(category).filter(programme__is_test=False).exists()
            check_enough(examples + [Example([], "", False)] * FEWEST_OF_EACH * finished)

    def train(self, run: Run, folder: Path, checkpoints: Path, progress: Progress) -> Trained:
        from classifier.engine.training import learn

        assert run.category
        rules, options = rules_of(run.category), engine_options(run.options)
        with_starter = _has_starter(run.category, run.options)
        programmes = Tracks(run.category, random_negatives=not with_starter)
        lessons = Lessons.of_programmes(
            programmes, rules, options.parser, Stage(progress, 0, 0.15), with_starter=with_starter
        )
        classifier = learn(lessons, rules, options, Stage(progress, 0.15, 0.9), learning_curve=True)
        stored.save(folder, classifier, lessons)
        examples = lessons.examples
        sources = Counter(example.id.partition(":")[0] for example in examples)
        data = {
            "segments": len(examples),
            "positives": int(classifier.labels.sum()),
            "programmes": len(programmes),
            "finished": classifier.report.scanned,
            "unmarked": sources["unmarked"],
            **{f"{source}s": sources[source] for source in ("mark", "decision", "sample")},
        }
        scores = {
            "scan": Scanner(run, classifier).held_out(),
            "accuracy": classifier.confusion.accuracy,
            "test": testing.evaluate(run, stored.read(folder), Stage(progress, 0.9, 1)),
        }
        return Trained(data, scores)

    def check_folder(self, folder: Path) -> None:
        embedding = stored.read(folder).classifier.options.embedding
        if embedding and embedding not in settings.EMBEDDING_MODELS:
            raise InputError(
                "This run needs the embedding model %(name)s. Ask the server's operator to add it to "
                "TOGAKI_EMBEDDING_MODELS, then retry.",
                name=embedding,
            )

    def suggest(self, run: Run, tracks: Sequence[Track], progress: Progress) -> Iterable[Suggestion]:
        scanner = Scanner(run, stored.load(run).classifier)
        for done, track in enumerate(tracks):
            progress.step(done, len(tracks))
            sentences: list[Any] = list(track.sentence_set.values_list(*SENTENCE_FIELDS, named=True))
            found = scanner.scan(sentences)
            for segment, evidence in zip(found, explain(scanner.classifier, found, scanner.share), strict=True):
                fields = segment_of_sentences(sentences[segment.first : segment.last + 1])
                key = as_written(segment.key, fields["text"])[:LONGEST_KEY]
                yield Suggestion(**fields, run=run, score=segment.score, key=key, evidence=evidence)

    def explain(self, suggestion: Suggestion) -> Panel:
        return panels.evidence(suggestion)

    def headline(self, run: Run) -> Sequence[tuple[StrOrPromise, str]]:
        if (scan := run_page.headline_scan(run)) is None:
            return [(_("Precision and recall"), gettext("not measured"))]
        return [(_("Precision"), percent(scan.precision.value)), (_("Recall"), percent(scan.recall.value))]

    def describe(self, run: Run) -> Panel:
        return run_page.describe(run)

    def compare(self, runs: Sequence[Run]) -> Panel:
        return run_page.compare(runs)

    def contest(self, run: Run, rival: Run, progress: Progress) -> Contest | None:
        return testing.contest(run, rival, progress)

    def without_captions(self, run: Run) -> Mapping[str, bytes]:
        return {stored.SNAPSHOT: stored.without_captions(folder_of(run))}

    def offer(self, project: Project) -> Panel:
        return panels.offer(project)

    def first_run(self, project: Project) -> Panel | None:
        return panels.first_run(project)

    def key_terms(self, category: Category, sentences: Sequence[str]) -> list[list[str]]:
        finder = key_finder(category)
        parses = zip(sentences, parse(map(normalise, sentences)), strict=True)
        return [[as_written(term, text) for term in finder.ranked(parsed)] for text, parsed in parses]

    def candidates(self, category: Category, sentences: Sequence[str]) -> list[Candidate]:
        found = propose(sentences, rules_of(category), known_terms(category))
        return [
            Candidate(first, last, as_written(key, "\n".join(sentences[first : last + 1])))
            for first, last, key in found
        ]

    def guess(self, run: Run, segments: Sequence[tuple[Sequence[str], str]]) -> list[Guess]:
        classifier = stored.load(run).classifier.light()
        probabilities = classifier.predict([Example(sentences, key) for sentences, key in segments], 0.5)
        return [Guess(probability, informativeness(probability)) for probability in probabilities]
