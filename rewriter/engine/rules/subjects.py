"""Find where a subject starts, in the words between two verbs."""

from collections.abc import Sequence
from dataclasses import dataclass

from rewriter.engine.rules import lexicon
from rewriter.engine.rules.people import head_of, is_human, names_person
from rewriter.engine.rules.verbs import VerbGroup
from rewriter.engine.rules.words import NOUN_PHRASE_TAGS, TaggedWord, at


def link_start(words: Sequence[TaggedWord], index: int) -> int:
    """Where the run of connectors and sequence words that ends before `index` starts."""
    while index > 0:
        word = words[index - 1]
        fills = word.lower in lexicon.SEQUENCE_WORDS or word.lower in ("all", "shortly", "so")
        if [earlier.lower for earlier in words[max(index - 3, 0) : index]] == ["as", "well", "as"]:
            index -= 3
        elif (word.is_connector and (word.text != "-" or word.space)) or (fills and at(words, index - 2).is_connector):
            index -= 1
        else:
            break
    return index


def link_before(words: Sequence[TaggedWord], index: int) -> list[str]:
    return [word.lower for word in words[link_start(words, index) : index]]


def starts_phrase(words: Sequence[TaggedWord], index: int) -> bool:
    word, before = words[index], at(words, index - 1)
    if word.tag not in NOUN_PHRASE_TAGS and word.tag != "EX":
        return False
    if word.tag in ("DT", "PRP", "PRP$") and before.tag not in ("PDT", "DT"):
        return True
    return before.tag not in NOUN_PHRASE_TAGS and before.tag not in ("POS", "HYPH")


@dataclass
class Gap:
    """The words from `floor`, just after one verb, up to `end`, where the next one's subject would stop."""

    words: Sequence[TaggedWord]
    floor: int
    end: int

    def names_people_from(self, start: int) -> bool:
        return is_human(self.words[start : self.end])

    def people(self) -> list[int]:
        """Where each phrase that names people starts."""
        starts = (index for index in range(self.floor, self.end) if starts_phrase(self.words, index))
        return [index for index in starts if self.names_people_from(index)]

    def last_person(self) -> int | None:
        """The people named last, with any "a group of" or "a man and" before them."""
        starts = self.people()
        if not starts:
            return None
        start = starts.pop()
        while starts and self.words[start - 1].lower in ("of", "and"):
            if head_of(self.words[starts[-1] : self.end]).lemma in lexicon.BODY_PARTS:
                break
            start = starts.pop()
        return start

    def person_on_screen(self) -> int | None:
        """The people that a frame presents, as in "clips of a man with a child" and "pans from a man to a child"."""
        starts = self.people()
        arrived_at = [
            index for index in starts if at(self.words, index - 1).lower in ("to", "onto", "into", "at", "by")
        ]
        return arrived_at[-1] if arrived_at else next(iter(starts), None)

    def parsed_subject(self, group: VerbGroup) -> int | None:
        for word in self.words[self.floor : self.end]:
            if word.dep in ("nsubj", "nsubjpass") and group.first <= word.head <= group.main:
                return word.left_edge if word.left_edge >= self.floor else None
        return None

    def after_connector(self, group: VerbGroup) -> int | None:
        """Where the verb's own subject starts, if a connector introduces it."""
        words, end = self.words, self.end
        starts = [
            index
            for index in range(self.floor + 1, end)
            if link_start(words, index) < index
            and (starts_phrase(words, index) or words[index].lower in ("in", "at", "on", "behind"))
        ]
        if not starts or [word.lower for word in words[starts[-1] : end]] in lexicon.RECIPROCALS:
            return None
        if starts[-1] == end - 1 and words[end - 1].lower in ("he", "she", "they", "we", "it", "there"):
            return end - 1
        # "and" and commas also join nouns, and "as" compares them. Any other connector is sure to open a clause.
        firm = [index for index in starts if set(link_before(words, index)) - {"and", ","}]
        if firm and words[firm[-1] - 1].lower != "as":
            return firm[-1]
        starts = [index for index in starts if not firm or index >= firm[-1]]
        people = [index for index in starts if self.names_people_from(index)]
        if len(people) == 1 or (people and names_person(head_of(words[people[0] : end]))):
            return people[-1] if words[group.first].tag == "VBZ" else people[0]
        parsed = self.parsed_subject(group)
        return parsed if parsed in starts else starts[-1]

    def first_subject(self, group: VerbGroup) -> int:
        """Where a sentence's first subject starts, after any "Then" or "In the end"."""
        words, start = self.words, 0
        while start < self.end and _leads_in(words, start):
            start += 1
        after_time_link = at(words, start - 1).lower in ("after", "before", "once")
        fronted = at(words, start).tag in ("IN", "TO", "VBN", "VBG", "WRB")
        commas = [index for index in range(start, self.end - 1) if words[index].text == ","]
        if commas and not self.names_people_from(start) and is_human(words[commas[-1] + 1 : self.end]):
            # "Tired and cold, Mara"
            is_list = words[commas[-1] + 1].tag == "CC" or (fronted and is_human(words[commas[0] + 1 : commas[-1]]))
            if not is_list and (fronted or not head_of(words[start : commas[0]]).is_noun or words[start].tag != "DT"):
                return commas[-1] + 1
        if not fronted and not (after_time_link and not self.names_people_from(start)):
            return start
        if comma := next((index for index in range(start, self.end - 1) if words[index].text == ","), None):
            return comma + 1
        if (parsed := self.parsed_subject(group) or 0) > start:
            return parsed
        return self.past_fronted_phrase(start)

    def past_fronted_phrase(self, start: int) -> int:
        return next((index for index in self.people() if index >= start + 2), start)


def _leads_in(words: Sequence[TaggedWord], index: int) -> bool:
    word = words[index]
    if word.lower in ("first", "next") and at(words, index + 1).is_noun:
        return False
    return word.is_connector or word.is_adverb or word.lower in lexicon.SEQUENCE_WORDS
