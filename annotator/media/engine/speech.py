"""Speech to cues, with faster-whisper."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np

from annotator.formats.containers import MediaFacts, open_media, sound_of
from annotator.formats.records import Cue
from annotator.media.engine.frames import Filters, timed_frames
from annotator.media.engine.hub import fetch
from annotator.text.messages import InputError
from annotator.text.progress import SILENT, Progress

RATE = 16_000
# So much sound is in memory at a time.
STRETCH_SECONDS = 600
# Whisper reads at most 223 tokens of a prompt.
PROMPT_LETTERS = 150


def load_whisper(name: str, converted: Path) -> Any:
    """A model in transformers' format is converted once, and kept in the folder `converted`."""
    import ctranslate2
    from faster_whisper import WhisperModel

    folder = fetch(name)
    if not (folder / "model.bin").exists():
        source, folder = folder, converted / hashlib.sha256(bytes(folder.resolve())).hexdigest()[:16]
        if not folder.exists():
            converted.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=converted) as scratch:
                beside = ["tokenizer.json", "preprocessor_config.json"]
                converter = ctranslate2.converters.TransformersConverter(str(source))
                draft = Path(converter.convert(f"{scratch}/model", quantization="int8"))
                for file in beside:
                    shutil.copyfile(source / file, draft / file)
                with suppress(OSError):  # Another worker was quicker.
                    draft.rename(folder)
    return WhisperModel(str(folder), device="auto", compute_type="auto")


def _stretches(stream: IO[bytes], name: str) -> Iterator[tuple[float, np.ndarray]]:
    """Each has its start, and ends at the quietest moment of its last twenty seconds."""
    mono = Filters(("aresample", f"{RATE}:async=1"), ("aformat", "sample_fmts=flt:channel_layouts=mono"))
    pieces, count, start = list[np.ndarray](), 0, None
    with open_media(stream, name) as container:
        for frame in timed_frames(container, sound_of(container)):
            start = frame.time if start is None else start
            for each in mono.push(frame):
                pieces.append(each.to_ndarray()[0])
                count += each.samples
            if count >= STRETCH_SECONDS * RATE:
                sound, tail = np.concatenate(pieces), min(20, STRETCH_SECONDS // 2) * RATE
                loudness = np.abs(sound[-tail:]).reshape(-1, RATE // 4).mean(1)
                cut = count - tail + int(loudness.argmin()) * (RATE // 4) + RATE // 8
                yield start, sound[:cut]
                pieces, count, start = [sound[cut:]], count - cut, start + cut / RATE
    if pieces:
        yield start or 0.0, np.concatenate(pieces)


def transcribe(
    stream: IO[bytes],
    name: str,
    facts: MediaFacts,
    whisper: Any,
    *,
    language: str | None = None,
    names: Sequence[str] = (),
    progress: Progress = SILENT,
) -> Iterator[Cue]:
    """Whisper hears only what a voice detector takes for speech, since it invents words for silence and music."""
    if language and language not in whisper.supported_languages:
        raise InputError("The speech model does not know the language %(language)s.", language=language)
    prompt = "、".join(names)[: PROMPT_LETTERS + 1]
    prompt = prompt.rpartition("、")[0] if len(prompt) > PROMPT_LETTERS else prompt
    options = {"vad_filter": True, "condition_on_previous_text": False, "temperature": 0, "word_timestamps": True}
    for start, sound in _stretches(stream, name):
        progress.step(min(start, facts.length), facts.length or 1)
        segments, _ = whisper.transcribe(sound, language, hotwords=f"{prompt}。" if prompt else None, **options)
        for segment in segments:
            first, last = (round(min(start + float(time), facts.length), 3) for time in (segment.start, segment.end))
            progress.step(last, facts.length or 1)
            # Text that compresses so well is one phrase over and over.
            if (text := segment.text.strip()) and segment.compression_ratio < 2.4 and first < last:
                yield Cue(first, last, text, text)


def check_sound(facts: MediaFacts, name: str) -> None:
    if not facts.has_sound:
        raise InputError("This media has no sound.", file=name)
