"""Shots, transcripts and descriptions, on real video.

    python -m benchmarks.media shots FOLDER [--minutes N]
    python -m benchmarks.media describe FOLDER [--model NAME]
    python -m benchmarks.media transcribe SENTENCES [--model NAME]

shots       joins pieces of FOLDER's clips at random into interlaced MPEG-2 at 720x480 with sound, and prepares that
describe    captions the middle of each clip, for a reader to judge
transcribe  has pyopenjtalk speak the marked passages of a JSON Lines file, and scores with and without their key terms
"""

import argparse
import io
import json
import random
import resource
import tempfile
import time
import unicodedata
import wave
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from annotator.formats.containers import probe
from annotator.media.engine import describing, speech
from annotator.media.engine.preparing import prepare

RATE = Fraction(30_000, 1001)


def say(**figures: object) -> None:
    print(json.dumps(figures, ensure_ascii=False, default=float), flush=True)


def join(clips: list[Path], target: Path, seconds: float, seed: int) -> list[float]:
    """Returns the times of the cuts. A clip with fewer frames a second repeats them, as converted film does."""
    chance, cuts, count, last = random.Random(seed), [], 0, None
    with av.open(str(target), "w", "mpegts") as output:
        options = {"flags": "+ildct+ilme"}
        picture = output.add_stream("mpeg2video", RATE, options, width=720, height=480, bit_rate=5_000_000)
        sound = output.add_stream("mp2", 48_000, layout="stereo")
        while count < seconds * RATE:
            last = chance.choice([each for each in clips if each != last])
            cuts.append(float(count / RATE))
            with av.open(str(last)) as source:
                length = min(source.duration / 1e6, chance.uniform(0.6, 6))
                start, first = chance.uniform(0, source.duration / 1e6 - length), count
                for frame in source.decode(video=0):
                    while start + (count - first) / RATE <= min(frame.time, start + length):
                        shown = frame.reformat(720, 480, "yuv420p")
                        shown.pts, shown.time_base, shown.pict_type = count, 1 / RATE, 0
                        noise = np.random.default_rng(count).integers(-999, 999, (1, 3204), np.int16)
                        heard = av.AudioFrame.from_ndarray(noise, "s16", "stereo")
                        heard.sample_rate, heard.pts, count = 48_000, 1602 * count, count + 1
                        output.mux([*picture.encode(shown), *sound.encode(heard)])
        output.mux([*picture.encode(), *sound.encode()])
    return cuts[1:]


def shots(arguments: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for seed, seconds in enumerate([6 * arguments.minutes, 60 * arguments.minutes]):
            cuts = join(sorted(arguments.source.glob("*.mp4")), joined := Path(folder, "joined.ts"), seconds, seed)
            with joined.open("rb") as stream, tempfile.TemporaryFile() as thumbnails:
                began, facts = time.perf_counter(), probe(stream, "joined")
                found = [shot.start for shot in prepare(stream, "", facts, thumbnails, Path(folder, "copy.mp4"))[1:]]
                speed = facts.length / (time.perf_counter() - began)
            right = sum(any(abs(cut - each) <= 2.05 / RATE for each in found) for cut in cuts)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
            f1 = 2 * right / (len(cuts) + len(found))
            say(seconds=facts.length, cuts=len(cuts), found=len(found), f1=f1, times_real_time=speed, peak_mb=peak)


def describe(arguments: argparse.Namespace) -> None:
    describer = describing.Describer(arguments.model or "HuggingFaceTB/SmolVLM2-256M-Video-Instruct")
    for path in sorted(arguments.source.glob("*.mp4")):
        with path.open("rb") as stream:
            began, whole = time.process_time(), [(0.0, probe(stream, "").length)]
            texts = [cue.text for cue in describing.describe(stream, "", whole, describer)]
        say(clip=path.stem, texts=texts, cpu_seconds=round(time.process_time() - began, 1))


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def edit_distance(one: str, other: str) -> int:
    row = list(range(len(other) + 1))
    for at, letter in enumerate(one, 1):
        before, row = row, [at]
        for place, theirs in enumerate(other):
            row.append(min(before[place + 1] + 1, row[-1] + 1, before[place] + (letter != theirs)))
    return row[-1]


def transcribe(arguments: argparse.Namespace) -> None:
    import pyopenjtalk

    rows = [row for row in map(json.loads, arguments.source.read_text().splitlines()) if row["label"] == "positive"]
    chosen = random.Random(0).sample(rows, arguments.sentences)
    said = [next((each for each in row["sentences"] if row["key"] in each), row["sentences"][0]) for row in chosen]
    with wave.open(stream := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 48_000, 0, "NONE", ""))
        for sentence in said:
            file.writeframes(np.append(pyopenjtalk.tts(sentence)[0], np.zeros(48_000)).astype(np.int16).tobytes())
    facts, keys, truth = probe(stream, ""), [row["key"] for row in chosen], letters("".join(said))
    whisper = speech.load_whisper(arguments.model or "openai/whisper-small", Path(tempfile.gettempdir(), "converted"))
    for names in ([], keys):
        began = time.process_time()
        heard = "".join(cue.text for cue in speech.transcribe(stream, "", facts, whisper, names=names))
        errors = edit_distance(letters(heard), truth) / len(truth)
        times = {"seconds": facts.length, "cpu_seconds": time.process_time() - began}
        say(
            names=len(names),
            letters=len(truth),
            error_rate=errors,
            names_right=sum(key in heard for key in keys),
            **times,
        )


def main() -> None:
    cases = {case.__name__: case for case in (shots, describe, transcribe)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("case", choices=cases)
    parser.add_argument("source", type=Path)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--sentences", type=int, default=12)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    cases[arguments.case](arguments)


if __name__ == "__main__":
    main()
