"""`togaki read`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotator.formats import limits
from annotator.formats.containers import is_media, probe
from annotator.formats.embedded import read_embedded
from annotator.formats.reading import read_file, timed_programmes
from annotator.formats.timecodes import FrameRate
from annotator.text.messages import InputError, Message
from annotator.text.sentences import join_cues


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--sentences", action="store_true", help="join the cues into sentences")
    parser.add_argument("--frame-rate", metavar="RATE", help="of a table's timecodes, such as 25 or 29.97NDF")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> Iterator[dict[str, Any]]:
    name = str(arguments.file)
    if is_media(name):
        with arguments.file.open("rb") as stream:
            probe(stream, name)
            document = read_embedded(stream, name)
        if not document.programmes:
            cause = document.notes[0] if document.notes else Message("The media holds no captions.")
            raise InputError(cause.template, file=name, **cause.values)
    else:
        limits.check_size(name, arguments.file.stat().st_size)
        rate = FrameRate.parse(arguments.frame_rate) if arguments.frame_rate else None
        document = read_file(name, arguments.file.read_bytes(), rate=rate)
    programmes = timed_programmes(document)
    for note in document.notes:
        print(note, file=sys.stderr)
    if document.more_notes:
        print(Message("%(count)s more notes are not shown.", {"count": document.more_notes}, name), file=sys.stderr)
    for cues in programmes:
        for item in join_cues(cues) if arguments.sentences else cues:
            learnt = {"speaker": item.speaker.strip("?"), "narration": item.narration, "readings": item.readings}
            yield {"start": item.start, "end": item.end, "text": item.text} | {
                key: value for key, value in learnt.items() if value
            }
