"""Which programme and track each part of a delivery is about. Nothing is replaced on a guess."""

from annotator.text.messages import InputError
from annotator.transfer.identity import media, rows, texts
from annotator.transfer.identity.register import Refusal, Register
from annotator.transfer.parts import Holds, Part
from annotator.transfer.reading import Delivery
from annotator.transfer.reports import FileReport
from annotator.transfer.targets import Target


def identify(delivery: Delivery) -> tuple[list[Target], list[FileReport]]:
    """The tracks that a delivery is about, each with its parts, and the files' reports so far."""
    while True:
        try:
            return _identify(Register(delivery))
        except Refusal as refusal:
            delivery.refuse(refusal.file, refusal.error)


def _identify(register: Register) -> tuple[list[Target], list[FileReport]]:
    texts.identify_texts(register)
    media.identify_media(register)
    rows.identify_details(register)
    rows.identify_passages(register)
    rows.identify_loose_captions(register)
    rows.identify_marks(register)
    rows.identify_actions(register)
    for part in register.parts[Holds.DETAILS] + register.parts[Holds.MARKS] + register.parts[Holds.ACTIONS]:
        if part.file not in register.used:
            raise Refusal(part.file, _nothing_fits(part))
    register.new.sort(key=lambda target: (not target.is_first, target.parts[0].file))
    touched = [target for target in register.stored.values() if target.parts or target.brought_by is not None]
    return list(dict.fromkeys(register.new + touched + register.given_media)), register.reports


def _nothing_fits(part: Part) -> InputError:
    return InputError(
        "No row fits a programme of this project. Import the caption files first, or together with it.", line=part.line
    )
