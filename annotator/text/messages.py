"""Messages for people, kept as a template and its values so that each reader sees them in their own language."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


def gettext_noop(template: str) -> str:
    """Mark a template for the translation catalogue."""
    return template


@dataclass(frozen=True)
class Message:
    """An English `%(name)s` template with JSON-serialisable values, and where in which file it applies."""

    template: str
    values: dict[str, Any] = field(default_factory=dict)
    file: str = ""
    line: int | None = None

    def render(self, translate: Callable[[str], str] = str) -> str:
        text = translate(self.template)
        if self.values:
            text %= self.values
        place = [self.file] if self.file else []
        if self.line is not None:
            place.append(translate(gettext_noop("line %(line)s")) % {"line": self.line})
        return f"{', '.join(place)}: {text}" if place else text

    def __str__(self) -> str:
        return self.render()


class InputError(ValueError):
    """Something that the user can put right, as opposed to a fault of ours.

    Pages, jobs, the API and commands all show its message and no traceback. The catalogue takes the first argument
    of `InputError`, `Message` and `Progress.log`, so write it as a literal.
    """

    def __init__(self, template: str, /, *, file: str = "", line: int | None = None, **values: Any) -> None:
        self.message = Message(template, values, file, line)
        super().__init__(str(self.message))
