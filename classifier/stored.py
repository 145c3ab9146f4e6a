"""A run's folder: the classifier, the segments it was trained on, and which subtrees match which."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.runs.archives import folder_of
from annotator.runs.fingerprints import fingerprint_of
from annotator.runs.models import Run
from annotator.text.messages import InputError
from classifier.engine.lessons import Lessons
from classifier.engine.model import Classifier
from classifier.engine.trees import Example

SNAPSHOT = "segments.json"
DISTINCT_LENGTH = 12


class Stored(NamedTuple):
    classifier: Classifier
    examples: list[Example]
    matches: NDArray[np.bool_]  # Shape (subtrees, examples).
    learnt: frozenset[str]  # see `fingerprints`


def fingerprints(sentences: Iterable[str]) -> set[str]:
    """Of those that are long enough to be one programme's own."""
    return {fingerprint_of(sentence) for sentence in sentences if len(sentence) >= DISTINCT_LENGTH}


def learnt_from(examples: Iterable[Example]) -> frozenset[str]:
    return frozenset(fingerprints(sentence for example in examples for sentence in example.sentences))


def without_captions(folder: Path) -> bytes:
    """`SNAPSHOT` with fingerprints in place of its passages."""
    snapshot, blank = (
        json.loads((folder / SNAPSHOT).read_bytes()),
        {"sentences": [], "key": "", "programme": "", "id": ""},
    )
    segments = [blank] * len(snapshot["segments"])
    return json.dumps(
        {"segments": segments, "matches": snapshot["matches"], "learnt": sorted(_read_once(folder).learnt)}
    ).encode()


def save(folder: Path, classifier: Classifier, lessons: Lessons) -> None:
    classifier.save(folder)
    matches = np.packbits(classifier.subtrees.matches([row.tree for row in lessons.rows]), axis=1)
    snapshot = {"segments": list(map(asdict, lessons.examples)), "matches": [row.tobytes().hex() for row in matches]}
    (folder / SNAPSHOT).write_text(json.dumps(snapshot, ensure_ascii=False), "utf-8")


def read(folder: Path) -> Stored:
    classifier = Classifier.load(folder)
    try:
        snapshot = json.loads((folder / SNAPSHOT).read_bytes())
        examples = [
            Example(
                list(map(str, row["sentences"])), str(row["key"]), bool(label), str(row["programme"]), str(row["id"])
            )
            for row, label in zip(snapshot["segments"], classifier.labels, strict=True)
        ]
        learnt = learnt_from(examples) | frozenset(map(str, snapshot.get("learnt", ())))
        packed = np.frombuffer(bytes.fromhex("".join(snapshot["matches"])), np.uint8)
        packed = packed.reshape(len(classifier.subtrees.subtrees), (len(examples) + 7) // 8)
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError("This classifier is damaged. Train it again, or restore it.", file=SNAPSHOT) from None
    return Stored(classifier, examples, np.unpackbits(packed, axis=1, count=len(examples)).view(bool), learnt)


_read_once = lru_cache(maxsize=8)(read)


def load(run: Run) -> Stored:
    """A run's files never change, so each process reads them once."""
    return _read_once(folder_of(run))
