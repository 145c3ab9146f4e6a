"""The classifier as the platform sees it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from annotator.corpus.models import Category, Programme
from annotator.corpus.segments import segment_of_sentences
from annotator.pages.panels import Panel
from annotator.pages.tags import percent
from annotator.projects.models import Project
from annotator.runs.interface import Candidate, Guess, SegmentModelApp, Trained
from annotator.runs.models import Run, Suggestion
from annotator.text.messages import InputError
from annotator.text.progress import Progress, Stage
from classifier import panels, stored, testing
from classifier.datasets import SAMPLE_FILES, training_set
from classifier.engine.explaining import explain
from classifier.engine.parsing import parse
from classifier.engine.scanning import propose
from classifier.engine.selection import informativeness
from classifier.engine.trees import Example, check_enough
from classifier.engine.words import as_written, normalise
from classifier.forms import TrainingOptions, engine_options
from classifier.rules import key_finder, rules_of
from classifier.scans import Scanner

LONGEST_KEY = 200


class ClassifierApp(SegmentModelApp):
    options_form = TrainingOptions

    def check_ready(self, project: Project, category: Category | None, options: dict[str, Any]) -> None:
        if category is None:
            raise InputError("Add a category first.")
        if options["samples"] and category.name not in SAMPLE_FILES:
            raise InputError("Samples are shipped only for places and persons.")
        engine_options(options)
        check_enough(training_set(category, samples=options["samples"]))

    def train(self, run: Run, folder: Path, checkpoints: Path, progress: Progress) -> Trained:
        from classifier.engine.training import fit

        assert run.category
        examples = training_set(run.category, samples=run.options["samples"])
        options = engine_options(run.options)
        classifier = fit(examples, rules_of(run.category), options, Stage(progress, 0, 0.9), learning_curve=True)
        stored.save(folder, classifier, examples)
        sources = Counter(example.id.partition(":")[0] for example in examples)
        data = {
            "segments": len(examples),
            "positives": int(classifier.labels.sum()),
            "programmes": len({example.programme for example in examples if not example.id.startswith("sample")}),
            **{f"{source}s": sources[source] for source in ("mark", "decision", "sample")},
        }
        scores: dict[str, Any] = {"accuracy": classifier.accuracy.value}
        scores["test"] = testing.evaluate(run, classifier, examples, Stage(progress, 0.9, 1))
        return Trained(data, scores)

    def check_folder(self, folder: Path) -> None:
        embedding = stored.read(folder).classifier.options.embedding
        if embedding and embedding not in settings.EMBEDDING_MODELS:
            raise InputError(
                "This run needs the embedding model %(name)s. Ask the server's operator to add it to "
                "TOGAKI_EMBEDDING_MODELS, then retry.",
                name=embedding,
            )

    def suggest(self, run: Run, programmes: Sequence[Programme], progress: Progress) -> Iterable[Suggestion]:
        scanner = Scanner(run, stored.load(run).classifier)
        for done, programme in enumerate(programmes):
            progress.step(done, len(programmes))
            sentences = list(programme.sentence_set.all())
            found = scanner.scan(sentences)
            for segment, evidence in zip(found, explain(scanner.classifier, found, scanner.share), strict=True):
                fields = segment_of_sentences(sentences[segment.first : segment.last + 1])
                key = as_written(segment.key, fields["text"])[:LONGEST_KEY]
                yield Suggestion(**fields, run=run, score=segment.score, key=key, evidence=evidence)

    def explain(self, suggestion: Suggestion) -> Panel:
        return panels.evidence(suggestion)

    def headline(self, run: Run) -> Sequence[tuple[StrOrPromise, str]]:
        figures = [(_("Accuracy"), percent(run.scores.get("accuracy"), 1))]
        if isinstance(segments := run.data.get("segments"), int):
            figures.append((_("Segments"), f"{segments:,}"))
        return figures

    def describe(self, run: Run) -> Panel:
        return panels.describe(run)

    def compare(self, runs: Sequence[Run]) -> Panel:
        return panels.compare(runs)

    def offer(self, project: Project) -> Panel:
        return panels.offer(project)

    def key_terms(self, category: Category, sentences: Sequence[str]) -> list[list[str]]:
        finder = key_finder(category)
        parses = zip(sentences, parse(map(normalise, sentences)), strict=True)
        return [[as_written(term, text) for term in finder.ranked(parsed)] for text, parsed in parses]

    def candidates(self, category: Category, sentences: Sequence[str]) -> list[Candidate]:
        found = propose(sentences, key_finder(category))
        return [Candidate(first, last, as_written(key, sentences[first])) for first, last, key in found]

    def guess(self, run: Run, segments: Sequence[tuple[Sequence[str], str]]) -> list[Guess]:
        classifier = stored.load(run).classifier.light()
        probabilities = classifier.predict([Example(sentences, key) for sentences, key in segments])
        return [Guess(probability, informativeness(probability)) for probability in probabilities]
