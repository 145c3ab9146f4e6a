"""Sultan's aligner against people's word links in the Edinburgh corpus. Target: F1 0.85 on the test file.

python benchmarks/word_alignment.py [train|test]
"""

import json
import sys
from pathlib import Path

from spacy.tokens import Doc

from rewriter.engine import english
from rewriter.engine.evaluation.sultan import WordAligner
from rewriter.engine.evaluation.words import from_doc
from rewriter.evaluation.files import open_paraphrases

DATA = Path(__file__).resolve().parents[2] / "shared/data/en/alignment"
Links = set[tuple[int, int]]


def parse_tokenised(sentences) -> list:
    """Keep the tokens as given, so that links can be compared with the corpus's."""
    docs = (Doc(english.pipeline().vocab, words=tokens) for tokens in sentences)
    return [from_doc(doc) for doc in english.parse(docs, entities=True)]


def read_links(text: str) -> Links:
    return {(int(i), int(j)) for i, j in (link.split("-") for link in text.split())}


def report(name: str, found: list[Links], sure: list[Links]) -> None:
    """Micro-averaged over sure links, punctuation included."""
    right = sum(len(ours & theirs) for ours, theirs in zip(found, sure, strict=True))
    precision, recall = right / sum(map(len, found)), right / sum(map(len, sure))
    print(f"{name:28} precision {precision:.3f}  recall {recall:.3f}  F1 {2 / (1 / precision + 1 / recall):.3f}")


def identical_words(source: list[str], target: list[str]) -> Links:
    """Each word goes to the first free copy of itself."""
    free = dict(enumerate(target))
    links = set()
    for i, word in enumerate(source):
        if (j := next((j for j, other in free.items() if other == word), None)) is not None:
            del free[j]
            links.add((i, j))
    return links


def main(split: str = "test") -> None:
    rows = json.loads((DATA / f"edinburgh_{split}.json").read_text(encoding="utf-8"))
    sure = [read_links(row["sureAlign"]) for row in rows]
    baseline = [identical_words(row["source"].lower().split(), row["target"].lower().split()) for row in rows]
    report("identical words", baseline, sure)
    sources, targets = (parse_tokenised(row[side].split() for row in rows) for side in ("source", "target"))
    for name, table in (("no table", None), ("PPDB", open_paraphrases(DATA / "ppdb_lexical_pairs.tsv"))):
        found = [WordAligner(source, target, table).align() for source, target in zip(sources, targets, strict=True)]
        report(f"Sultan's aligner, {name}", found, sure)


if __name__ == "__main__":
    main(*sys.argv[1:])
