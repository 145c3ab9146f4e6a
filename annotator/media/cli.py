"""`togaki media`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from django.conf import settings

from annotator.formats.containers import MediaFacts, probe
from annotator.formats.records import Cue
from annotator.media.engine import describing, speech
from annotator.media.engine.preparing import prepare

Rows = Iterator[dict[str, Any]]


def add_arguments(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for work, summary in (
        (shots, "print each shot's start and end"),
        (transcribe, "print what is said"),
        (describe, "print a caption for each shot"),
    ):
        command = commands.add_parser(work.__name__, help=summary)
        command.add_argument("file", metavar="FILE", type=Path)
        command.set_defaults(run=run, work=work)
        if work is not shots:
            command.add_argument("--model", help="a hub id or a folder, in place of the configured one")
        if work is transcribe:
            command.add_argument("--language", help="such as ja; by default the model listens for it")
            command.add_argument("--names", nargs="+", default=[], help="names that may be said")


def run(arguments: Namespace) -> Rows:
    with arguments.file.open("rb") as stream:
        yield from arguments.work(stream, str(arguments.file), probe(stream, str(arguments.file)), arguments)


def _rows(cues: Iterable[Cue]) -> Rows:
    return ({"start": cue.start, "end": cue.end, "text": cue.text} for cue in cues)


def shots(stream: IO[bytes], name: str, facts: MediaFacts, arguments: Namespace) -> Rows:
    describing.check_picture(facts, name)
    with TemporaryFile() as thumbnails:
        return iter([{"start": shot.start, "end": shot.end} for shot in prepare(stream, name, facts, thumbnails)])


def transcribe(stream: IO[bytes], name: str, facts: MediaFacts, arguments: Namespace) -> Rows:
    speech.check_sound(facts, name)
    whisper = speech.load_whisper(arguments.model or settings.SPEECH_MODEL, settings.CONVERTED_MODELS)
    return _rows(speech.transcribe(stream, name, facts, whisper, language=arguments.language, names=arguments.names))


def describe(stream: IO[bytes], name: str, facts: MediaFacts, arguments: Namespace) -> Rows:
    spans = [(shot["start"], shot["end"]) for shot in shots(stream, name, facts, arguments)]
    describer = describing.Describer(arguments.model or settings.PICTURE_MODEL)
    return _rows(describing.describe(stream, name, spans, describer))
