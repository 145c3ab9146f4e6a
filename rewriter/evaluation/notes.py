"""The notes beside a result, which say what it had to do without."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any, TypeVar

from annotator.text.messages import InputError, Message

T = TypeVar("T")


def those_available(names: Iterable[str], make: Callable[[str], T]) -> tuple[dict[str, T], list[Message]]:
    """Make each that can be made, and say why the others cannot: one missing model should not cost all results."""
    made, reasons = {}, []
    for name in names:
        try:
            made[name] = make(name)
        except InputError as error:
            if error.message not in reasons:
                reasons.append(error.message)
    return made, reasons


def stored(messages: Iterable[Message]) -> list[dict[str, Any]]:
    return [asdict(message) for message in messages]
