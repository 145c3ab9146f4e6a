"""`best` at prediction, against `generate` in plain transformers with the same weights, batches and cores.

python benchmarks/rewriter_speed.py DIR

Both sides search greedily, in batches of captions of like length. Loading is left out of both.
"""

import argparse
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import torch
import transformers
from rewriters import read, strict_ae

from rewriter.engine import models
from rewriter.engine.captions import longest_rewrite
from rewriter.engine.pretrained.serving import BATCH_SIZE, FINE_TUNED
from rewriter.engine.second_opinion import WithRules


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--captions", type=int, help="only the first so many")
    arguments = parser.parse_args()
    folder, pairs = arguments.folder, read("actions_dev.jsonl")[: arguments.captions]
    cores = len(os.sched_getaffinity(0))
    torch.set_num_threads(cores)
    rewriter = models.load(folder)
    model = rewriter.model if isinstance(rewriter, WithRules) else rewriter
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder / FINE_TUNED)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder / FINE_TUNED)

    def ours(captions: list[str]) -> list[list[str]]:
        return [rewrite.sentences for rewrite in rewriter.rewrite(captions)]

    def alone(captions: list[str]) -> list[list[str]]:
        return [rewrite.sentences for rewrite in model.rewrite(captions)]

    def plain(captions: list[str]) -> list[list[str]]:
        order = sorted(range(len(captions)), key=lambda index: len(tokenizer(captions[index]).input_ids))
        outputs = {}
        for start in range(0, len(order), BATCH_SIZE):
            group = order[start : start + BATCH_SIZE]
            inputs = tokenizer([captions[index] for index in group], return_tensors="pt", padding=True)
            written = network.generate(**inputs, max_new_tokens=longest_rewrite(inputs.input_ids.size(1)))
            for index, target in zip(group, written.tolist(), strict=True):
                outputs[index] = model.codec.sentences(target, captions[index])
        return [outputs[index] for index in range(len(captions))]

    def measure(rewrite: Callable[[list[str]], list[list[str]]]) -> dict[str, float]:
        captions = [pair.caption for pair in pairs]
        rewrite(captions[:BATCH_SIZE])
        wall, cpu = time.perf_counter(), time.process_time()
        outputs = rewrite(captions)
        return {
            "captions_a_second": len(pairs) / (time.perf_counter() - wall),
            "captions_a_cpu_second": len(pairs) / (time.process_time() - cpu),
            "strict_ae": fmean(strict_ae(pair.sentences, output) for pair, output in zip(pairs, outputs, strict=True)),
        }

    fast, slow = measure(ours), measure(plain)
    figures = {
        "cores": cores,
        **{f"{side}_{name}": value for side, row in (("best", fast), ("plain", slow)) for name, value in row.items()},
        "ratio": fast["captions_a_second"] / slow["captions_a_second"],
        "cpu_ratio": fast["captions_a_cpu_second"] / slow["captions_a_cpu_second"],
        "strict_ae_lost": slow["strict_ae"] - fast["strict_ae"],
        "strict_ae_lost_without_rules": slow["strict_ae"] - measure(alone)["strict_ae"],
    }
    print(json.dumps({name: round(value, 4) for name, value in figures.items()}, indent=4))


if __name__ == "__main__":
    main()
