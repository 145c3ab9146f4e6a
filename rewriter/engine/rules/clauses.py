"""A clause, and the list of them that grows as a sentence is split."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rewriter.engine.rules.people import head_index, head_of, is_human, is_plural
from rewriter.engine.rules.subjects import Gap, link_before, link_start, starts_phrase
from rewriter.engine.rules.verbs import Form, VerbGroup
from rewriter.engine.rules.words import TaggedWord, at


@dataclass
class Clause:
    subject: Sequence[TaggedWord]
    group: VerbGroup
    rest: Sequence[TaggedWord]
    """What follows the verb."""
    link: list[str]
    """The connectors before the clause."""
    fronted: Sequence[TaggedWord] = ()
    """What stood before the subject: "In the kitchen"."""
    shares_subject: bool = False
    inside_subject: bool = False
    """The clause only describes its subject, whose own verb may be still to come."""
    guessed: bool = False
    """Neither a connector nor the order of words settled whose action this is."""
    embedded: list[VerbGroup] = field(default_factory=list)
    """The later verb groups that stayed inside the clause."""

    @property
    def verb(self) -> TaggedWord:
        return self.group.verb

    @property
    def last_group(self) -> VerbGroup:
        return self.embedded[-1] if self.embedded else self.group

    @property
    def is_frame(self) -> bool:
        """Whether no person acts in it, and at most it presents someone: "we see", "clips of", "leads into"."""
        lemma, after = self.verb.lemma, at(self.rest, 0).lower
        if not is_human(self.subject, self.verb) or (self.subject[0].lower == "you" and lemma in ("see", "hear")):
            return True
        if lemma in ("pan", "zoom", "fade"):
            return self.shares_subject or after in ("into", "to")
        if lemma in ("lead", "transition", "cut"):
            return after == "to" or (after == "into" and lemma != "cut")
        if lemma in ("end", "begin", "start") and after in ("with", "by"):
            return (self.shares_subject or lemma == "end") and at(self.rest, 1).tag != "VBG"
        return lemma == "show" and head_of(self.rest).lemma in ("shot", "clip", "footage", "closeup", "replay")


class Clauses:
    """The clauses found so far, and the ways to open the next. Each runs to the sentence's end until another opens."""

    def __init__(self, words: Sequence[TaggedWord]) -> None:
        self.words = words
        self.found: list[Clause] = []

    @property
    def current(self) -> Clause:
        return self.found[-1]

    def gap(self, end: int) -> Gap:
        return Gap(self.words, self.current.last_group.main + 1 if self.found else 0, end)

    def open(self, subject: Sequence[TaggedWord], group: VerbGroup, boundary: int) -> Clause:
        """Start a clause at `boundary`, and end the one before at the connectors that lead up to it."""
        if self.found:
            self.current.rest = self.words[self.current.group.main + 1 : link_start(self.words, boundary)]
        self.found.append(Clause(subject, group, self.words[group.main + 1 :], link_before(self.words, boundary)))
        return self.current

    def open_first(self, group: VerbGroup, end: int, *, inside_subject: bool = False) -> None:
        gap = self.gap(end)
        start = gap.first_subject(group)
        presented = group.verb.tag == "VBG" and (inside_subject or group.is_viewed)
        if presented and not is_human(self.words[start:end], group.verb):
            # "A close up of a man is seen talking"
            start = gap.person_on_screen() or start
        clause = self.open(self.words[start:end], group, start)
        clause.fronted, clause.inside_subject = self.words[:start], inside_subject
        clause.link = [word.lower for word in clause.fronted if word.is_connector]

    def open_own(self, group: VerbGroup, start: int, end: int) -> Clause:
        """Start a clause whose subject, perhaps after a phrase of place, runs from `start` to `end`."""
        subject_start = self.gap(end).past_fronted_phrase(start) if self.words[start].tag == "IN" else start
        clause = self.open(self.words[subject_start:end], group, start)
        clause.fronted = self.words[start:subject_start]
        return clause

    def open_shared(self, group: VerbGroup) -> Clause:
        """Start a clause that repeats an earlier subject."""
        source = self._agreeing_clause(group) if group.form is Form.FINITE else self.current
        clause = self.open(source.subject, group, group.start)
        clause.shares_subject = True
        clause.inside_subject = source.inside_subject and group.form is not Form.FINITE
        return clause

    def _agreeing_clause(self, group: VerbGroup) -> Clause:
        """In "a man waves while people watch, and leaves", the last verb goes back to the man."""
        tag = self.words[group.first].tag
        fits_current = tag != "VBZ" and is_plural(self.current.subject)
        if self.current.inside_subject or fits_current or tag not in ("VBZ", "VBP", "VB"):
            return self.current
        for clause in reversed(self.found):
            if clause.group.form is Form.FINITE and (self.words[clause.group.first].tag == "VBZ") == (tag == "VBZ"):
                return clause
        return self.current

    def drop_verbless_tails(self) -> None:
        """End each clause before "and shots of the city", or a "while" whose verb was not found."""
        for clause in self.found:
            rest = clause.rest
            for index in range(1, len(rest)):
                if link_start(rest, index) < index and starts_phrase(rest, index) and _is_tail(rest, index):
                    clause.rest = rest[: link_start(rest, index)]
                    break


def _is_tail(rest: Sequence[TaggedWord], index: int) -> bool:
    head = head_of(rest[index:])
    camera_acts = at(rest, index + 1).lower == "camera" and at(rest, index + 2).is_noun
    if head.lemma in ("shot", "clip", "close", "up", "text") or camera_acts or rest[index - 1].lower == "while":
        return True
    # ", her eyes on the door" describes the scene, unless it goes on with a list.
    following = at(rest, index + head_index(rest[index:]) + 1)
    is_listed = any(word.text == "," for word in rest[: index - 1]) or following.lower in ("", ",", "and", "or", "of")
    opens_phrase = rest[index].tag == "PRP$" or rest[index].lower in ("a", "an", "the")
    return rest[index - 1].text == "," and opens_phrase and not is_listed
