"""How often a search for a key term finds the passage that it was taken from.

    python benchmarks/search_recall.py

The terms are the model-labelled keys of ../shared/data/ja/places.jsonl and persons.jsonl. A miss means that the tagger
cuts the term differently alone and in its sentence, or that the term is only part of a word there.
"""

import json
import os
from pathlib import Path

from annotator.search.query import parse
from annotator.search.words import substring, tokenise

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "ja"


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "togaki.settings"  # for the place of the table of readings
    rows = [json.loads(line) for name in ("places", "persons") for line in (DATA / f"{name}.jsonl").open("rb")]
    missed = []
    for row in rows:
        query, tokens = parse(row["key"]), tokenise("\n".join(row["sentences"])).text
        if not query or not all(any(substring(one) in tokens for one in choice) for choice in query.wanted.choices):
            missed.append(row["key"])
    print(json.dumps({"terms": len(rows), "found": len(rows) - len(missed), "missed": missed}, ensure_ascii=False))


if __name__ == "__main__":
    main()
