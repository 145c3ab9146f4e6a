"""A suggestion as the queue shows it: among its neighbours, with its evidence."""

from dataclasses import dataclass
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from annotator.accounts.models import User
from annotator.gazetteer.subjects import PLACE
from annotator.media.files import media_source
from annotator.names.forms import Scope, options_url
from annotator.names.labels import Label, label_of
from annotator.pages.panels import Panel
from annotator.review.kinds import entry_kind
from annotator.review.naming import proposal_for
from annotator.runs.interface import ModelApp
from annotator.runs.models import Suggestion


class Line(NamedTuple):
    position: int
    start: float | None
    end: float | None
    pieces: list[str]  # its text, cut at each mention of the key term
    is_inside: bool


class Naming(NamedTuple):
    label: Label
    doubts: list[StrOrPromise]  # why the editor may want another name
    options_url: str


@dataclass(frozen=True)
class Card:
    suggestion: Suggestion
    wording: str
    lines: list[Line]
    flags: list[StrOrPromise]
    media: str
    evidence: Panel
    open_with: User | None
    naming: Naming | None


def _lines(suggestion: Suggestion) -> list[Line]:
    return [
        Line(one.position, one.start, one.end, one.text.split(suggestion.key or "\n"), is_inside)
        for one, is_inside in entry_kind(suggestion.run.task).lines_around(suggestion)
    ]


def _open_with(suggestion: Suggestion, reader: User) -> User | None:
    row = getattr(suggestion, "waiting", None)
    return row.held_by if row and row.held_by not in (None, reader) and row.held_until > timezone.now() else None


def _naming(suggestion: Suggestion) -> Naming | None:
    if (category := suggestion.run.category) is None:
        return None
    subject, name, has_namesakes = proposal_for(suggestion, category)
    doubts: list[StrOrPromise] = []
    if name is None and category.name == PLACE and not (subject.area or subject.level):
        doubts.append(_("Area unknown"))
    if name is None and has_namesakes:
        doubts.append(_("Another name has this spelling"))
    return Naming(label_of(name or subject), doubts, options_url(category.project_id, category.name, Scope.ANY))


def card_of(suggestion: Suggestion, app: ModelApp, reader: User) -> Card:
    return Card(
        suggestion,
        suggestion.wording,
        _lines(suggestion),
        [app.flags.get(name, name) for name in suggestion.flags],
        media_source(suggestion.track.programme),
        app.explain(suggestion),
        _open_with(suggestion, reader),
        _naming(suggestion),
    )
