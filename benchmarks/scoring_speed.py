"""CPU time to score 1,000 captions with the paper's mix, against parsing their sentences. Target: at most 2.

    python benchmarks/scoring_speed.py

The candidates are the references with the last word dropped, so that no pair is spared for being equal. Both
timings start with the parser and the paraphrase table loaded.
"""

import time

from word_alignment import DATA

from annotator.formats import read_pairs
from rewriter.engine import english
from rewriter.engine.evaluation import make_measure
from rewriter.evaluation.files import open_paraphrases


def main() -> None:
    pairs = read_pairs("actions_dev.jsonl", (DATA.parent / "actions_dev.jsonl").read_bytes())
    references = [pair.sentences or () for pair in pairs]
    captions = [(side, [sentence.rsplit(" ", 1)[0] + "." for sentence in side]) for side in references]
    sentences = list({sentence: None for sides in captions for side in sides for sentence in side})
    list(english.parse(sentences[:100], entities=True))
    started = time.process_time()
    measure = make_measure("paper", paraphrases=open_paraphrases(DATA / "ppdb_lexical_pairs.tsv"))
    print(f"loading the table {time.process_time() - started:.2f} s")
    tasks = {"parse": lambda: list(english.parse(sentences)), "score": lambda: measure.align_all(captions)}
    seconds: dict[str, list[float]] = {name: [] for name in tasks}
    for _ in range(2):
        for name, task in tasks.items():
            started = time.process_time()
            task()
            seconds[name].append(time.process_time() - started)
    parse, score = min(seconds["parse"]), min(seconds["score"])
    print(f"parsing {len(sentences)} distinct sentences, without named entities {parse:.2f} s")
    print(f"scoring {len(captions)} captions {score:.2f} s: {score / parse:.2f} times as long")


if __name__ == "__main__":
    main()
