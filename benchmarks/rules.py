"""Measure the rules, their confidence, the flags and the hints on model-labelled descriptions.

python benchmarks/rules.py          report on actions_dev.jsonl and other_styles_dev.jsonl in ../shared/data/en
python benchmarks/rules.py --fit    fit the confidence on actions_train.jsonl, and print its weights
"""

import argparse
import json
import runpy
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from annotator.formats import Pair, read_pairs
from rewriter.engine.checks import SEVERAL_ACTIONS, flag_rewrites, hints
from rewriter.engine.rules import RuleRewriter
from rewriter.engine.rules.analysis import analyse
from rewriter.engine.rules.confidence import signs_of_trouble
from rewriter.engine.rules.wording import write

SHARED = Path(__file__).resolve().parents[2] / "shared"
strict_ae = runpy.run_path(str(SHARED / "tools" / "strict_ae.py"))["strict_ae"]


def read(name: str) -> list[Pair]:
    return read_pairs(name, (SHARED / "data" / "en" / name).read_bytes())


def fit_confidence() -> dict[str, float]:
    pairs = read("actions_train.jsonl")
    signs, right = [], []
    for pair, analysis in zip(pairs, analyse(pair.caption for pair in pairs), strict=True):
        signs.append(signs_of_trouble(analysis))
        right.append(strict_ae(pair.sentences, [write(action) for action in analysis.actions]) == 1)
    model = LogisticRegression(fit_intercept=False, max_iter=1000).fit([list(row.values()) for row in signs], right)
    return {name: round(float(weight), 2) for name, weight in zip(signs[0], model.coef_[0], strict=True)}


def other_styles() -> dict[str, float]:
    """Strict AE on each style, whose name opens a caption's id."""
    rows = map(json.loads, (SHARED / "data" / "en" / "other_styles_dev.jsonl").read_text("utf-8").splitlines())
    ids, captions, references = zip(*((row["id"], row["caption"], row["sentences"]) for row in rows), strict=True)
    scores = defaultdict(list)
    for name, reference, rewrite in zip(ids, references, RuleRewriter().rewrite(captions), strict=True):
        for style in ("other_styles", name.partition("-")[0]):
            scores[f"{style}_ae"].append(strict_ae(reference, rewrite.sentences))
    return {style: float(np.mean(values)) for style, values in scores.items()}


def report() -> dict[str, float]:
    pairs = read("actions_dev.jsonl")
    captions, references = [pair.caption for pair in pairs], [list(pair.sentences or ()) for pair in pairs]
    rewriter = RuleRewriter()
    rewriter.rewrite(["A man waves."])
    started = time.process_time()
    rewrites = rewriter.rewrite(captions)
    seconds = time.process_time() - started

    outputs = [rewrite.sentences for rewrite in rewrites]
    scores = np.array([strict_ae(*sides) for sides in zip(references, outputs, strict=True)])
    confidences = np.array([rewrite.confidence for rewrite in rewrites])
    confident, rest = np.array_split(scores[np.argsort(-confidences, kind="stable")], 2)
    said_none, is_none = (np.array([not sentences for sentences in side]) for side in (outputs, references))
    flagged = np.array([bool(flags) for flags in flag_rewrites(captions, outputs)])

    # A finding on a reference is taken for a false alarm. A caption with several actions should get that hint.
    sentences = [sentence for reference in references for sentence in reference]
    alarms = Counter(finding.kind for finding in hints(sentences))
    alarms |= Counter(flag.kind for flags in flag_rewrites(captions, references) for flag in flags)
    several = [caption for caption, reference in zip(captions, references, strict=True) if len(reference) > 1]
    return {
        "strict_ae": scores.mean(),
        "exactly_right": np.mean([a == b for a, b in zip(references, outputs, strict=True)]),
        "none_f1": 2 * (said_none & is_none).sum() / (said_none.sum() + is_none.sum()),
        "confident_half_ae": confident.mean(),
        "other_half_ae": rest.mean(),
        "confidence_auc": roc_auc_score(scores == 1, confidences),
        "captions_a_cpu_second": len(captions) / seconds,
        "flagged_share": flagged.mean(),
        "flagged_ae": scores[flagged].mean(),
        "several_actions_found": sum(hint.kind == SEVERAL_ACTIONS for hint in hints(several)) / len(several),
        **{f"{kind}_on_reference_sentences": count / len(sentences) for kind, count in sorted(alarms.items())},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fit", action="store_true")
    figures = fit_confidence() if parser.parse_args().fit else report() | other_styles()
    print(json.dumps({name: round(float(value), 3) for name, value in figures.items()}, indent=4))
