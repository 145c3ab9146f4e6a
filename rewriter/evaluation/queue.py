"""The queue of rewrites to align by hand. Nothing that leaves it tells which run wrote them."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import product
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from annotator.accounts.models import User
from annotator.pages.stale import Stale
from annotator.projects.models import Project
from annotator.projects.permissions import Can, granted
from annotator.text.messages import InputError
from rewriter.engine.evaluation.verdicts import Links, Verdicts
from rewriter.evaluation.models import ManualAlignment, Study
from rewriter.evaluation.studies import verdicts_of

LEASE = timedelta(minutes=5)


@dataclass(frozen=True)
class AlignmentItem:
    id: str
    caption: str
    references: list[str]
    candidates: list[str]
    links: Links  # those already known
    version: int = 0  # the id of the project's newest alignment when they were read


def require_aligner(user: User | None, project: Project) -> None:
    """Researchers align too: a small team has nobody else to do it."""
    if not granted(user, project) & {Can.ANNOTATE, Can.TRAIN}:
        raise PermissionDenied


def next_item(project: Project, study: Study | None = None, *, by: User) -> tuple[AlignmentItem | None, int]:
    """The first unsettled item that nobody else holds, now leased to the caller, and how many are unsettled."""
    require_aligner(by, project)
    newest = _newest(project)
    verdicts = verdicts_of(project)
    unsettled = {
        item.id: item
        for item in _items(project, verdicts, study)
        if verdicts.alignment(item.references, item.candidates) is None
    }
    now = timezone.now()
    with transaction.atomic():
        project.lock()
        # Whoever saved an item while the queue was being worked out may have let go of its lease already.
        for saved in project.manual_alignments.filter(pk__gt=newest).values_list("item", flat=True):
            unsettled.pop(saved, None)
        leases = project.alignment_leases
        leases.filter(expires_at__lt=now).delete()
        holders = dict(leases.values_list("reference", "holder"))
        free = [item for item in unsettled.values() if holders.get(_digest(item.references), by.pk) == by.pk]
        item = min(free, key=lambda item: _digest(item.references) not in holders, default=None)
        leases.filter(holder=by).delete()
        if item:
            leases.create(reference=_digest(item.references), holder=by, expires_at=now + LEASE)
    return item and replace(item, version=newest), len(unsettled)


def _newest(project: Project) -> int:
    return project.manual_alignments.values_list("pk", flat=True).first() or 0


def find_item(project: Project, item_id: str) -> AlignmentItem:
    newest = _newest(project)
    for item in _items(project, verdicts_of(project)):
        if item.id == item_id and item.references and item.candidates:
            return replace(item, version=newest)
    raise InputError("This rewrite is in no study. Its study may have been deleted.")


def save_alignment(
    project: Project, item_id: str, links: Any, *, version: int | None = None, by: User | None
) -> tuple[ManualAlignment, bool]:
    """Store the links, and say whether they are new. Sending the same again stores nothing.

    With the item's `version`, `Stale` is raised if a colleague has since judged one of its pairs otherwise.
    """
    require_aligner(by, project)
    item = find_item(project, item_id)
    if not isinstance(links, list) or not all(_is_link(link, item) for link in links):
        raise InputError("Each link must be the positions of a reference and of a candidate, counted from 0.")
    distinct = [list(link) for link in sorted(set(map(tuple, links)))]
    with transaction.atomic():
        project.lock()
        last = project.manual_alignments.filter(item=item.id).first()
        # A verdict on another rewrite may have overruled the last one since, and then saying it again is news.
        if last and last.author == by and last.links == distinct == _known_links(project, item):
            return last, False
        sides = {"references": item.references, "candidates": item.candidates}
        alignment = ManualAlignment(project=project, item=item.id, links=distinct, author=by, **sides)
        if version is not None:
            _check_unopposed(alignment, version)
        alignment.save()
        return alignment, True


def _pairs(alignment: ManualAlignment) -> dict[tuple[str, str], bool]:
    """Whether each two of its sentences are linked."""
    linked = {(alignment.references[row], alignment.candidates[column]) for row, column in alignment.links}
    return {pair: pair in linked for pair in product(alignment.references, alignment.candidates)}


def _check_unopposed(alignment: ManualAlignment, version: int) -> None:
    unseen = _pairs(alignment)
    for later in alignment.project.manual_alignments.filter(pk__gt=version):
        theirs = _pairs(later)
        # Only the latest word on a pair stands.
        differences = [unseen.pop(pair) != linked for pair, linked in theirs.items() if pair in unseen]
        if any(differences) and later.author_id != alignment.author_id:
            lines = [" ↔ ".join(pair) for pair, linked in theirs.items() if linked] or [gettext("Nothing is linked")]
            raise Stale(later, _newest(alignment.project), later.author, theirs=lines)


def _known_links(project: Project, item: AlignmentItem) -> list[list[int]]:
    return [list(link) for link in verdicts_of(project).known_links(item.references, item.candidates)]


def item_before(project: Project, user: User, item_id: str) -> str | None:
    """What this person aligned before the item, or last of all if they have not aligned it."""
    own = list(
        dict.fromkeys(project.manual_alignments.filter(author=user).order_by("pk").values_list("item", flat=True))
    )
    earlier = own[: own.index(item_id)] if item_id in own else own
    return earlier[-1] if earlier else None


def _items(project: Project, verdicts: Verdicts, study: Study | None = None) -> Iterator[AlignmentItem]:
    for sample in [study.sample] if study else project.studies.order_by("pk").values_list("sample", flat=True):
        for drawn in sample:
            references = drawn["reference"]
            by_id = {_digest([references, rewrite]): rewrite for rewrite in drawn["rewrites"].values()}
            # In the order of their digests, which says nothing about their runs.
            for item_id, rewrite in sorted(by_id.items()):
                yield AlignmentItem(
                    item_id, drawn["caption"], references, rewrite, verdicts.known_links(references, rewrite)
                )


def _is_link(link: Any, item: AlignmentItem) -> bool:
    if not isinstance(link, list) or list(map(type, link)) != [int, int]:
        return False
    return 0 <= link[0] < len(item.references) and 0 <= link[1] < len(item.candidates)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
