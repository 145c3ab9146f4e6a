"""What a person does with work whose words a track no longer has: place it again, or discard it."""

from django.db import transaction
from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.labelling.models import Activity, Mark
from annotator.labelling.passages import MOST_SENTENCES
from annotator.projects.audit import audit
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.review.entries import delete_decisions
from annotator.text.messages import InputError
from annotator.transfer import work
from annotator.transfer.alignment import Alignment
from annotator.transfer.anchors import Span, Transcript, as_spelt
from annotator.transfer.batches import holding
from annotator.transfer.models import UnplacedWork


def unplaced_in(project: Project) -> QuerySet[UnplacedWork]:
    return UnplacedWork.objects.filter(track__project=project, track__published=True)


def lines_of(text: Transcript) -> list[Span]:
    """What a person chooses among: the sentences, or the captions where there are none."""
    return text.sentence_spans or [text.whole_cues(at, at) for at in range(len(text.cues))]


def likely_line(line: UnplacedWork, text: Transcript) -> int:
    """The position of the line that now stands where the work did."""
    if line.work is None:
        return 0
    earlier = Transcript.load(line.work.track_id)
    cue = Alignment(earlier, text).cue_near(work.place_of(line.work, earlier).span.start[0])
    return text.sentence_at((cue, 0)) if text.sentences else cue


def _claim(line: UnplacedWork, by: User | None) -> UnplacedWork:
    project = line.track.project
    require(by, Can.IMPORT, project)
    if line.kind == UnplacedWork.Kind.DECISION:
        require(by, Can.REVIEW, project)
    holding(project, [line.track_id])
    if (current := unplaced_in(project).filter(pk=line.pk).first()) is None:
        raise InputError("This work has already been placed or discarded.")
    return current


@transaction.atomic
def place_work(line: UnplacedWork, span: tuple[int, int], *, key: str | None = None, by: User | None) -> None:
    """Put it on the sentences from one position to another, or twice that of a caption. It keeps its id and author."""
    line = _claim(line, by)
    if (row := line.work) is None:
        raise InputError("Only the text of this work was kept. Do it again in the programme, and discard this line.")
    track, earlier, text = line.track, Transcript.load(row.track_id), Transcript.load(line.track_id)
    lines, (first, last) = lines_of(text), span
    if not 0 <= first <= last < len(lines) or last - first >= MOST_SENTENCES:
        raise InputError("Choose from 1 to %(most)s sentences, the first before the last.", most=MOST_SENTENCES)
    chosen = Span(lines[first].start, lines[last].end)
    if work.is_on_a_caption(row):
        if first != last and not isinstance(row, Activity):
            raise InputError("A description is of exactly one of the programme's captions.")
        chosen = text.whole_cues(chosen.start[0], chosen.start[0])
    moves = []
    for move in work.staying(work.with_entry(row), earlier):
        place = work.place_at(move.before, text, chosen)
        if not work.is_on_a_caption(row):
            wanted = move.before.key if key is None else key.strip()
            spelt = as_spelt(wanted, place.text)
            if (move.before.key and not wanted) or (spelt is None and isinstance(row, Mark)):
                raise InputError("The key term “%(key)s” is not in the passage.", key=wanted)
            place = place._replace(key=(spelt or wanted)[:200])
        moves.append(move._replace(after=place))
    if not all(move.after for move in work.without_doubles(moves, work.staying(work.work_in(text), text))):
        raise InputError("That passage already has the same work. Discard this one.")
    work.carry(moves, text)
    work.weigh(track)
    audit(
        track.project, by, "Placed work again in %(title)s: %(text)s", title=track.programme.title, text=line.text[:80]
    )


@transaction.atomic
def discard_work(line: UnplacedWork, *, by: User | None) -> None:
    line = _claim(line, by)
    audit(
        line.track.project,
        by,
        "Discarded work in %(title)s: %(text)s",
        title=line.track.programme.title,
        text=line.text[:80],
    )
    if line.decision:
        delete_decisions([line.decision])
    else:
        (line.work or line).delete()
