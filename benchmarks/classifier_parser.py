"""Arc F1 of the rules over fugashi, and of GiNZA.

An arc is right when the dependent and its head end where the corpus's do; `exact` also asks that both begin there.
The rules were written against each file's first, third, fifth... lines, and `held_out` is the other half.
"""

import argparse
import json
from collections.abc import Iterable
from itertools import accumulate

from classifier_data import DATA

from classifier.engine.parsing import Parse, installed_parsers, parse


def arcs(pieces: list[str], heads: Iterable[int], exact: bool) -> set[tuple]:
    """Offsets count no white space, since parsers differ over which side of a boundary it is on."""
    ends = list(accumulate(len("".join(piece.split())) for piece in pieces))
    names = list(zip([0, *ends], ends, strict=False)) if exact else ends
    return {(name, names[head]) for name, head in zip(names, heads, strict=True) if head >= 0}


def arc_f1(rows: list[dict], parses: list[Parse], exact: bool = False) -> float:
    right = total = 0
    for row, parsed in zip(rows, parses, strict=True):
        gold = arcs(row["bunsetsu"], row["heads"], exact)
        pieces = [parsed.text[bunsetsu.start : bunsetsu.end] for bunsetsu in parsed.bunsetsu]
        found = arcs(pieces, [bunsetsu.parent for bunsetsu in parsed.bunsetsu], exact)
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
            print(json.dumps({"file": name, "parser": parser, **scores, "exact": arc_f1(rows, parses, exact=True)}))


if __name__ == "__main__":
    main()
