"""Tiny real video files."""

import io

import av
import numpy as np


def clip(container="mp4", codec="libx264", sound=None):
    file = io.BytesIO()
    with av.open(file, "w", container) as media:
        picture = media.add_stream(codec, 25, width=64, height=48)
        audio = sound and media.add_stream(sound, 48_000)
        for shade in range(10):
            media.mux(picture.encode(av.VideoFrame.from_ndarray(np.full((48, 64, 3), shade, np.uint8), "rgb24")))
        media.mux(picture.encode())
        if audio:
            frame = av.AudioFrame.from_ndarray(np.zeros((2, 9600), np.float32), "fltp", "stereo")
            frame.sample_rate = 48_000
            media.mux([*audio.encode(frame), *audio.encode()])
    return file.getvalue()
