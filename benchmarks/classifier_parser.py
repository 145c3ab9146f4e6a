"""Arc F1 of the rules over fugashi and of GiNZA.

An arc is right when the dependent and its head both have exactly the corpus's boundaries. The rules were written
against each file's even lines, so the odd lines are the held-out figure.
"""

import argparse
import json
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from classifier.engine.parsing import Parse, installed_parsers, parse

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "ja"


def arcs(pieces: list[str], heads: Iterable[int]) -> set[tuple]:
    """Arcs between spans, which count no white space, since parsers differ over which side it belongs to."""
    ends = list(accumulate(len("".join(piece.split())) for piece in pieces))
    spans = list(zip([0, *ends], ends, strict=False))
    return {(span, spans[head]) for span, head in zip(spans, heads, strict=True) if head >= 0}


def arc_f1(rows: list[dict], parses: list[Parse]) -> float:
    right = total = 0
    for row, parsed in zip(rows, parses, strict=True):
        gold = arcs(row["bunsetsu"], row["heads"])
        found = arcs([parsed.text[b.start : b.end] for b in parsed.bunsetsu], [b.parent for b in parsed.bunsetsu])
        right += len(gold & found)
        total += len(gold) + len(found)
    return round(2 * right / total, 3)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--parsers", nargs="+", default=installed_parsers())
    parsers = options.parse_args().parsers
    for name in ("bunsetsu_wac.jsonl", "bunsetsu_gsd.jsonl"):
        rows = [json.loads(line) for line in (DATA / name).read_text("utf-8").splitlines()]
        for parser in parsers:
            parses = list(parse([row["text"] for row in rows], parser))
            scores = {"all": arc_f1(rows, parses), "held_out": arc_f1(rows[1::2], parses[1::2])}
            print(json.dumps({"file": name, "parser": parser, **scores}))


if __name__ == "__main__":
    main()
