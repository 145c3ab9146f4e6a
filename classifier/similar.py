"""Finding the project's segments that are nearest to a given one."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from annotator.corpus.models import Category
from annotator.labelling.models import Label
from annotator.labelling.settled import settled_marks
from annotator.text.messages import InputError
from annotator.text.progress import SILENT, Progress
from classifier.datasets import key_in
from classifier.engine.explaining import readable
from classifier.engine.keys import KeyFinder
from classifier.engine.nearest import nearest
from classifier.engine.trees import Example
from classifier.engine.words import as_written
from classifier.passages import rows_of
from classifier.rules import key_finder, rules_of

SHOWN = 20
# A page compares this many segments while the reader waits. A job compares them all.
AT_ONCE = 1500


def _sources(category: Category) -> dict[str, QuerySet[Any]]:
    project = category.project
    return {
        "mark": settled_marks(project, category),
        "entry": rows_of(project, "entry").filter(category=category),
        "suggestion": rows_of(project, "suggestion").filter(
            run__category=category, run__is_promoted=True, waiting__isnull=False
        ),
    }


def count_segments(category: Category) -> int:
    return sum(rows.count() for rows in _sources(category).values())


def written_key(passage: str, key: str, finder: KeyFinder) -> str:
    """A negative mark may have no key, and an editor may have respelt an entry's: then the likeliest term stands in."""
    return key if key and key in passage else as_written(key_in(passage.split("\n"), key, finder), passage)


def _identity(sentences: Sequence[str], key: str) -> int:
    return hash((key, next((sentence for sentence in sentences if key in sentence), "".join(sentences))))


def _segments(category: Category, query: Example, finder: KeyFinder) -> Iterator[Example]:
    """Each but the query itself. One passage may be a mark, an entry and a suggestion at once, and comes once."""
    seen = {_identity(query.sentences, query.key)}
    for kind, rows in _sources(category).items():
        names = ("pk", "text", "key", *(["label"] if kind == "mark" else []))
        for pk, passage, key, *label in rows.order_by("-pk").values_list(*names).iterator(2000):
            sentences, key = passage.split("\n"), written_key(passage, key, finder)
            if (identity := _identity(sentences, key)) not in seen:
                seen.add(identity)
                yield Example(sentences, key, label[0] == Label.POSITIVE if label else None, id=f"{kind}:{pk}")


def find_similar(
    category: Category, text: str, key: str, *, most: int | None = AT_ONCE, progress: Progress = SILENT
) -> dict[str, Any]:
    """JSON: the key that was used, how many segments there are, and the nearest among `most` of them."""
    sentences = [line.strip() for line in text.splitlines() if line.strip()]
    finder = key_finder(category)
    used = key_in(sentences, key, finder)
    if key and used != key:
        raise InputError('The key term "%(key)s" is not in its segment.', key=key)
    if not used:
        raise InputError("No key term was found in this text. Type the name that it is about.")
    rules, total = rules_of(category), count_segments(category)
    query = Example(sentences, as_written(used, text))
    others = islice(_segments(category, query, finder), most)
    neighbours = [
        {
            "example": asdict(example),
            "similarity": round(similarity, 4),
            "shared": [readable(subtree, rules) for subtree in shared],
        }
        for example, similarity, shared in nearest(query, others, rules, SHOWN, progress, total)
    ]
    return {
        "key": query.key,
        "total": total,
        "is_partial": most is not None and total > most,
        "neighbours": neighbours,
    }
