"""Fit the grader's three weights on the Edinburgh training file, and print them.

A pair's target is the share of its content words that people linked, surely or possibly. Each source is also paired
with a target from another pair, which shares nothing with it. There is no intercept: equal sentences must score 1.
"""

import json
import random

import numpy as np
from sklearn.linear_model import Ridge
from word_alignment import DATA, parse_tokenised, read_links

from rewriter.engine.evaluation.grader import Grader
from rewriter.engine.evaluation.sultan import aligned_share
from rewriter.evaluation.files import open_paraphrases


def main() -> None:
    rows = json.loads((DATA / "edinburgh_train.json").read_text(encoding="utf-8"))
    sources, targets = (parse_tokenised(row[side].split() for row in rows) for side in ("source", "target"))
    shares = [
        aligned_share(source, target, read_links(f"{row['sureAlign']} {row['possibleAlign']}"))
        for row, source, target in zip(rows, sources, targets, strict=True)
    ]
    shuffled = random.Random(0).sample(rows, len(rows))
    pairs = [(row["source"], row["target"]) for row in rows]
    pairs += [(row["source"], shuffled[index - 1]["target"]) for index, row in enumerate(shuffled)]
    features = Grader(open_paraphrases(DATA / "ppdb_lexical_pairs.tsv")).features(pairs)
    wanted = np.array(shares + [0.0] * len(rows))
    weights = Ridge(fit_intercept=False, positive=True).fit(1 - features, 1 - wanted).coef_
    print("aligned share, cosine, length ratio:", weights.round(3).tolist())


if __name__ == "__main__":
    main()
