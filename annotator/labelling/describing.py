"""Writing and settling descriptions."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from django.db import transaction

from annotator.accounts.models import User
from annotator.corpus.models import Cue
from annotator.labelling.history import Stale, record
from annotator.labelling.intake import hints_hidden, lock
from annotator.labelling.leases import end_turn, item_of
from annotator.labelling.models import Activity, Description, Item, Origin
from annotator.labelling.queries import descriptions_of
from annotator.labelling.standing import weigh_descriptions
from annotator.projects.permissions import Can, require
from annotator.runs.interface import description_app
from annotator.text.messages import InputError

__all__ = ["save_description", "settle_caption"]

MOST_SENTENCES = 50
LONGEST_SENTENCE = 1000

Links = list[list[list[int]]]


def tidy(sentences: Sequence[str]) -> list[str]:
    """One line each and no empty ones. The word None, typed as a sentence, means what the key for it does."""
    kept = [" ".join(sentence.split()) for sentence in sentences if sentence.strip()]
    if len(kept) > MOST_SENTENCES or any(len(sentence) > LONGEST_SENTENCE for sentence in kept):
        raise InputError(
            "A description may have %(count)s sentences of %(length)s characters each.",
            count=MOST_SENTENCES,
            length=LONGEST_SENTENCE,
        )
    return [] if [sentence.casefold().rstrip(".") for sentence in kept] == ["none"] else kept


def change_from(draft: Sequence[str], sentences: Sequence[str]) -> float:
    """The share of words that differ, from 0 for a draft taken as it is. The end of a sentence counts as a word."""
    before, after = ([word for line in lines for word in (*line.split(), "\n")] for lines in (draft, sentences))
    return 1 - SequenceMatcher(None, before, after).ratio()


def _check_links(links: Links, cue: Cue, count: int) -> None:
    spans = [span for sentence in links for span in sentence]
    if len(links) != count or any(len(span) != 2 or not 0 <= span[0] < span[1] <= len(cue.text) for span in spans):
        raise InputError("Links need a list for each sentence, of [start, end] ranges within the caption.")


def save_description(
    cue: Cue,
    sentences: Sequence[str],
    *,
    links: Links | None = None,
    draft: list[str] | None = None,
    version: int | None = None,
    by: User,
) -> tuple[Description, bool]:
    """Store the user's description of a caption, and say whether it is new. No lease is needed, so no work is refused.

    To change one, give the `version` that the edit started from. `Stale` is raised if that is not the stored one.
    """
    require(by, Can.ANNOTATE, cue.programme.project)
    sentences = tidy(sentences)
    if links is not None and sentences:
        _check_links(links, cue, len(sentences))
    links = links if sentences else []
    with transaction.atomic():
        lock(cue.programme.project_id)
        rivals = descriptions_of(cue.pk)
        own = next((one for one in rivals if one.author_id == by.pk and one.origin == Origin.ANNOTATED), None)
        if own and own.sentences == sentences:
            if links is not None and links != own.links:
                own.links = links
                own.save(update_fields=["links"])
            return own, False
        if own and own.version != version:
            raise Stale(own)
        if own is None and (item := item_of(cue)):
            end_turn(item, by)
        saved = own or Description(project_id=cue.programme.project_id, programme=cue.programme, cue=cue, author=by)
        saved.sentences, saved.links, saved.version = sentences, links, (version or 0) + 1
        saved.draft = saved.draft if draft is None else draft
        saved.draft_change = None if saved.draft is None else change_from(saved.draft, sentences)
        saved.save()
        weigh_descriptions(rivals if own else [*rivals, saved])
        record(saved, Activity.Action.CHANGED if own else Activity.Action.ADDED, by)
    return saved, own is None


@transaction.atomic
def settle_caption(cue: Cue, sentences: Sequence[str], *, by: User | None) -> Description:
    """Say which description of a caption counts. The annotators' own stay as they are."""
    require(by, Can.SETTLE, cue.programme.project)
    sentences = tidy(sentences)
    lock(cue.programme.project_id)
    rivals = list(cue.descriptions.all())
    ruling = next((one for one in rivals if one.origin == Origin.RULING), None)
    if ruling and ruling.sentences == sentences:
        return ruling
    if ruling is None:
        ruling = Description(project_id=cue.programme.project_id, programme=cue.programme, cue=cue, version=0)
    ruling.links = next((one.links for one in rivals if one.sentences == sentences), None)
    ruling.sentences, ruling.author, ruling.origin, ruling.version = sentences, by, Origin.RULING, ruling.version + 1
    ruling.save()
    weigh_descriptions(list(cue.descriptions.all()))
    Item.objects.filter(cue=cue).update(wanted=0, vacancies=0)
    record(ruling, Activity.Action.SETTLED, by)
    return ruling


def draft_for(cue: Cue) -> list[str] | None:
    """The current rewriter's sentences, if it has any and they may be shown."""
    return None if hints_hidden(cue.programme) else description_app().draft(cue)
