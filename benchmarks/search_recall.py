"""How often a search for a key term finds the passage that it was taken from.

    python benchmarks/search_recall.py

The terms are the model-labelled keys of ../shared/data/ja/places.jsonl and persons.jsonl. A miss means that the tagger
cuts the term differently alone and in its sentence, or that the term is only part of a word there.
"""

import json
from pathlib import Path

from annotator.search.words import readings, tokenise

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "ja"


def main() -> None:
    rows = [json.loads(line) for name in ("places", "persons") for line in (DATA / f"{name}.jsonl").open("rb")]
    missed = [
        row["key"]
        for row, tokens in zip(rows, tokenise("\n".join(row["sentences"]) for row in rows), strict=True)
        if not all(any(f" {' '.join(one)} " in tokens for one in readings(term)) for term in row["key"].split())
    ]
    print(json.dumps({"terms": len(rows), "found": len(rows) - len(missed), "missed": missed}, ensure_ascii=False))


if __name__ == "__main__":
    main()
