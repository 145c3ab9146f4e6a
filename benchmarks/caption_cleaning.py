"""How cleanly a folder of real Japanese caption files is read.

    python -m benchmarks.caption_cleaning FOLDER [--show KIND]

The detectors here share no code with the cleaner, and work from a sentence's text alone.

- A sentence is faulty if it keeps a mark or a reading, or is the same as the one before. People also say things
  twice, so `written_twice` counts apart the repeats that the file itself has as two utterances: in one line or cue,
  or in cues with a gap or other words between them.
- A line of a file is lost if, without what it has in brackets, its letters are in no cue shown at its time.
- JoinedSentence ends are scored on the punctuated SRT files, read again without their full stops and arrows.
"""

import argparse
import json
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

from annotator.formats import Cue, read_cues
from annotator.formats.decoding import decode
from annotator.text.sentences import JoinedSentence, join_cues

READING = re.compile(r"\w[(（][ぁ-ヿｦ-ﾟ ]+[)）]")
MARK = re.compile(
    r"[\[\]［］<>＜＞〈〉《》≪≫⦅⦆｟｠{}\\♪♫♬☎℡⇒→➡➨〓\ufffd\u200e\ue000-\uf8ffｦ-ﾟ]|&\w+;"
    r"|[(（](?![^()]*\d[^()]*\))|^[^(]*[)）]"  # A year or an age in brackets is text.
    r"|[―—─](?:\W*$|[”〞」])|^[-―—・]|^[^\W\d]{1,8}[:：]"
)
CUE_LINE = re.compile(r"(\d+):(\d\d):(\d\d)[,.](\d+) *-->.*\n((?:.+\n?)+)")
DIALOGUE = re.compile(
    r"^Dialogue:[^,]*,(\d+):(\d\d):(\d\d)\.(\d+),[^,]*,(?![^,]*(?i:furigana|rub[iy]|cn))(?:[^,]*,){6}(.*)", re.M
)


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text))


def faults(cues: list[Cue], sentences: list[JoinedSentence]) -> Iterator[tuple[str, str]]:
    for before, sentence in pairwise([None, *sentences]):
        assert sentence
        if READING.search(sentence.text):
            yield "reading", sentence.text
        elif MARK.search(sentence.text):
            yield "mark", sentence.text
        elif before and before.text == sentence.text:
            one, other = cues[before.last_cue], cues[sentence.first_cue]
            shared = set(one.raw.split("\n")) & set(other.raw.split("\n"))
            carried = one is not other and other.start - one.end < 0.03 and shared
            yield "repeat" if carried else "written_twice", sentence.text


def lines_of(text: str) -> Iterator[tuple[float, str]]:
    for hours, minutes, seconds, fraction, body in CUE_LINE.findall(text) or DIALOGUE.findall(text):
        body = unicodedata.normalize("NFKC", re.sub(r"\{[^}]*\}?|</?[a-z][^>]*>|&\w+;", "", body))
        body = body.replace("((", "").replace("\\N", "\n").replace("\\n", "\n").replace("\\h", " ")
        for _ in range(2):
            body = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "\n", body)
        for line in body.split("\n"):
            if letters(line):
                yield int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}"), line


def lost_lines(text: str, cues: list[Cue]) -> Iterator[tuple[bool, str]]:
    by_second: dict[int, str] = {}
    for cue in cues:
        for second in range(int(cue.start), int(min(cue.end, cue.start + 600)) + 2):
            by_second[second] = by_second.get(second, "") + letters(cue.text)
    for start, line in lines_of(text):
        yield letters(line) not in by_second.get(int(start), ""), line


def ends_of(sentences: list[JoinedSentence]) -> set[int]:
    return set(accumulate(len(letters(sentence.text)) for sentence in sentences))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", choices=["mark", "reading", "repeat", "written_twice", "lost_line"], nargs="+")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    seconds = 0.0
    for path in sorted(path for path in arguments.folder.rglob("*") if path.suffix in (".srt", ".ass", ".ssa")):
        if path.is_dir():
            continue
        data, began = path.read_bytes(), time.process_time()
        cues = read_cues(path.name, data)
        sentences = join_cues(cues)
        seconds += time.process_time() - began
        text = decode(path.name, data)
        lines = list(lost_lines(text, cues))
        counts.update(files=1, sentences=len(sentences), lines=len(lines))
        for kind, shown in [*faults(cues, sentences), *(("lost_line", line) for lost, line in lines if lost)]:
            counts[kind] += 1
            if kind in (arguments.show or ()):
                print(json.dumps({"file": str(path), kind: shown}, ensure_ascii=False))
        if path.suffix == ".srt" and len(re.findall("[。｡]", text)) * 2 > len(cues):
            bare = join_cues(read_cues(path.name, re.sub("[。｡→➡]", "", text).encode()))
            true, found = ends_of(sentences), ends_of(bare)
            if max(true, default=0) == max(found, default=0):
                counts.update(true_ends=len(true), found_ends=len(found), right_ends=len(true & found))
    per_thousand = {
        kind: round(1000 * counts[kind] / max(1, counts["sentences"]), 2)
        for kind in ("mark", "reading", "repeat", "written_twice")
    }
    figures = {
        "files": counts["files"],
        "sentences": counts["sentences"],
        "in_1000_sentences": per_thousand,
        "lines": counts["lines"],
        "lost_lines": counts["lost_line"],
        "unpunctuated_ends": {
            "precision": round(counts["right_ends"] / max(1, counts["found_ends"]), 3),
            "recall": round(counts["right_ends"] / max(1, counts["true_ends"]), 3),
        },
        "cpu_s": round(seconds, 1),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
