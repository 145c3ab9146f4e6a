"""A piece of a page that another app draws. `{% panel it %}` renders it with the page's own context."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Panel:
    template: str
    context: dict[str, Any] = field(default_factory=dict)
