"""Split-and-rephrase corpora, on which a rewriter is pre-trained."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath

from annotator.formats.decoding import decode
from annotator.formats.jsonl import read_pairs
from annotator.formats.records import Pair
from annotator.text.messages import InputError
from annotator.text.sentences import split_sentences

_TARGET_OF = {".complex": ".simple", ".source": ".target", ".src": ".tgt"}
_PARTNER = _TARGET_OF | {target: source for source, target in _TARGET_OF.items()}


def partner_name(name: str) -> str | None:
    """The other half of a corpus in parallel lines: `a.simple` for `a.complex`, and the reverse."""
    suffix = PurePath(name).suffix
    return name.removesuffix(suffix) + _PARTNER[suffix.lower()] if suffix.lower() in _PARTNER else None


def read_split_pairs(files: Mapping[str, bytes]) -> list[Pair]:
    """Read long sentences and their splits, spaced as the files have them, from file names and contents.

    A file is pairs in JSON Lines, or has a tab between the two sides and `<::::>` between sentences, or is one of
    two with parallel lines: `.complex` and `.simple`, `.source` and `.target`, or `.src` and `.tgt`.
    """
    pairs: list[Pair] = []
    for name, data in files.items():
        suffix, partner = PurePath(name).suffix.lower(), partner_name(name)
        if partner and partner not in files:
            raise InputError("Its other half, %(partner)s, is needed too.", partner=partner, file=name)
        if suffix == ".jsonl":
            found = read_pairs(name, data)
        elif not partner:
            found = list(_tab_separated(name, data))
        elif suffix in _TARGET_OF:
            found = _parallel(name, data, partner, files[partner])
        else:
            continue
        if not found:
            raise InputError("The file holds no pairs.", file=name)
        pairs += found
    return pairs


def _lines(name: str, data: bytes) -> list[str]:
    return decode(name, data).rstrip().split("\n")


def _tab_separated(name: str, data: bytes) -> Iterator[Pair]:
    for number, line in enumerate(_lines(name, data), 1):
        sides = [_unquoted(cell) for cell in line.strip().split("\t")]
        if len(sides) == 2 and "<::::>" not in sides[0]:
            yield _pair(name, number, *sides)
        elif line.strip():
            raise InputError("Expected a sentence, one tab, then its split.", file=name, line=number)


def _unquoted(cell: str) -> str:
    """The corpora quote nothing, but a spreadsheet that saves one again may enclose whole cells."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', cell) else cell


def _parallel(name: str, data: bytes, partner: str, partner_data: bytes) -> list[Pair]:
    sources, targets = _lines(name, data), _lines(partner, partner_data)
    if len(sources) != len(targets):
        raise InputError(
            "It has %(lines)s lines, but %(partner)s has %(partner_lines)s.",
            lines=len(sources),
            partner=partner,
            partner_lines=len(targets),
            file=name,
        )
    lines = enumerate(zip(sources, targets, strict=True), 1)
    return [_pair(name, number, source, target) for number, (source, target) in lines if source.strip()]


def _pair(name: str, line: int, source: str, target: str) -> Pair:
    target = re.sub(r" \.\.$", " .", target.strip())  # MinWiki doubles its last full stop.
    if "<::::>" in target:
        sentences = target.split("<::::>")
    elif target.endswith(" ."):
        sentences = re.split(r"(?<= \.) ", target)
    else:
        sentences = split_sentences(target)
    kept = tuple(sentence.strip() for sentence in sentences if sentence.strip())
    return Pair(f"{PurePath(name).stem}:{line}", source.strip(), kept, line=line)
