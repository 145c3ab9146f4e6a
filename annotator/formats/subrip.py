import re

from annotator.formats.decoding import decode
from annotator.formats.records import Cue
from annotator.text.cleaning import clean
from annotator.text.messages import InputError

_TIME = r"(\d+):(\d+):(\d+)[,.](\d+)"
_TIMING = re.compile(rf"(?:^\d+\n)?^{_TIME} --> {_TIME}.*\n", re.MULTILINE)


def read_cues(name: str, data: bytes) -> list[Cue]:
    """Read a caption file's cues, in reading order."""
    _, *parts = _TIMING.split(decode(name, data))
    if not parts:
        raise InputError("No cues were found.", file=name)
    cues = []
    for at in range(0, len(parts), 9):
        start, end = (
            int(p[0]) * 3600 + int(p[1]) * 60 + float(f"{p[2]}.{p[3]}")
            for p in (parts[at : at + 4], parts[at + 4 : at + 8])
        )
        raw = parts[at + 8].strip()
        text, speaker, continues = clean(raw)
        cues.append(Cue(round(start, 3), round(end, 3), text, raw, speaker, continues))
    return cues
