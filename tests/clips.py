"""Small real video files."""

import io
import shutil
import subprocess
from fractions import Fraction

import av
import numpy as np
import pytest


def scene(number, frame, size):
    """Blocks of colour that drift. Each number has its own."""
    blocks = np.random.default_rng(number).integers(0, 256, (4, 4, 3), np.uint8)
    return np.roll(blocks.repeat(size[1] // 4, 0).repeat(size[0] // 4, 1), frame // 4, 1)


def clip(container="mp4", codec="libx264", sound=None, *, shots=(10,), size=(64, 48), captions=(), **options):
    """`shots` are lengths in frames, at 25 a second. `captions` are (start, end, text)."""
    file, timecode, samples = io.BytesIO(), options.pop("timecode", None), options.pop("samples", None)
    with av.open(file, "w", container, container_options=options.pop("muxing", {})) as media:
        if timecode:
            media.metadata["timecode"] = timecode
        picture = codec and media.add_stream(codec, 25, options, width=size[0], height=size[1])
        audio = sound and media.add_stream(sound, 48_000, layout="mono")
        if captions:
            said = "".join(f"1\n00:00:{a:02},000 --> 00:00:{b:02},000\n{text}\n\n" for a, b, text in captions)
            source = av.open(io.BytesIO(said.encode()), format="srt")
            text = media.add_stream_from_template(source.streams[0])
            for packet in source.demux():
                if packet.size:
                    packet.stream = text
                    media.mux(packet)
        for number, length in enumerate(shots if picture else ()):
            for at in range(length):
                media.mux(picture.encode(av.VideoFrame.from_ndarray(scene(number, at, size), "rgb24")))
        if picture:
            media.mux(picture.encode())
        if audio:
            samples = np.zeros(1920 * sum(shots)) if samples is None else samples
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
            frame.sample_rate, frame.pts, frame.time_base = 48_000, 0, Fraction(1, 48_000)
            media.mux([*audio.encode(frame), *audio.encode()])
    return file.getvalue()


def spoken(text):
    """Samples at 48 kHz."""
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not on the PATH")
    voice = np.frombuffer(subprocess.check_output(["espeak-ng", "-s", "130", "--stdout", text])[44:], np.int16) / 2**15
    return np.interp(np.arange(0, len(voice), 22_050 / 48_000), np.arange(len(voice)), voice)
