"""Each scorer against people's scores for the STS 2014 image captions, on which none is fitted. Target: Pearson 0.78.

python benchmarks/sentence_similarity.py [rouge|bert|sultan|grader ...]
"""

import sys

from scipy.stats import pearsonr, spearmanr
from word_alignment import DATA

from rewriter.engine.evaluation.measure import SCORERS, make_scorer
from rewriter.evaluation.files import open_paraphrases


def main(names: list[str]) -> None:
    rows = [line.split("\t") for line in (DATA / "sts2014_images.tsv").read_text(encoding="utf-8").splitlines()]
    people = [float(row[0]) for row in rows]
    table = open_paraphrases(DATA / "ppdb_lexical_pairs.tsv")
    for name in names or SCORERS:
        for paraphrases in (table, None) if name in ("sultan", "grader") else (None,):
            scores = make_scorer(name, paraphrases).similarities([(row[1], row[2]) for row in rows])
            label = f"{name}, PPDB" if paraphrases else name
            print(f"{label:14} Pearson {pearsonr(people, scores)[0]:.3f}  Spearman {spearmanr(people, scores)[0]:.3f}")


if __name__ == "__main__":
    main(sys.argv[1:])
