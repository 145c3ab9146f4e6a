"""Files to import, made from the shipped samples."""

import json

from tests.servers import ROOT

JAPANESE = ROOT / "classifier" / "samples"
ENGLISH = ROOT / "rewriter" / "samples"
QUICK_CLASSIFIER = {"particles": 40, "steps": 30, "pool": 600, "folds": 2}


def files(folder, pattern="*"):
    return {path.name: path.read_bytes() for path in sorted(folder.glob(pattern))}


def captions(count, name="captions"):
    rows = ({"id": f"{name}{n}", "video": f"{name}{n // 10}", "caption": f"A man lifts box {n}."} for n in range(count))
    return {f"{name}.jsonl": "\n".join(map(json.dumps, rows))}


def programmes(count):
    """Copies of one programme, each with a last cue of its own."""
    text = (JAPANESE / "michinoku.srt").read_text(encoding="utf-8").strip()
    return {
        f"copy{n}.srt": f"{text}\n\n999\n01:00:00,000 --> 01:00:02,000\n第{n}回を終わります。\n" for n in range(count)
    }
