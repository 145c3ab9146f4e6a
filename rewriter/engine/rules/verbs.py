"""Verb groups: a main verb with its auxiliaries and viewing frame, as in "is then seen cutting"."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from rewriter.engine.rules import lexicon
from rewriter.engine.rules.words import TaggedWord, at, precedes_verb, skip_adverbs_back


class Form(Enum):
    FINITE = auto()
    PARTICIPLE = auto()
    PAST_PARTICIPLE = auto()
    INFINITIVE = auto()


@dataclass
class VerbGroup:
    start: int
    """The index of the first auxiliary, or of an adverb before it."""
    first: int
    main: int
    form: Form
    words: Sequence[TaggedWord]

    @property
    def verb(self) -> TaggedWord:
        return self.words[-1]

    @property
    def auxiliaries(self) -> list[TaggedWord]:
        return [word for word in self.words[:-1] if word.is_verb]

    @property
    def is_passive(self) -> bool:
        helped = any(word.lemma in ("be", "get") for word in self.auxiliaries) or self.form is Form.PAST_PARTICIPLE
        return helped and self.verb.tag in ("VBN", "VBD")

    @property
    def is_viewed(self) -> bool:
        return any(word.lower in lexicon.VIEWING for word in self.words)

    @property
    def acts(self) -> bool:
        """Whether the subject does something, rather than is something or has something done to it."""
        return self.verb.lower in lexicon.POSTURES or not (self.is_passive or self.verb.lemma in lexicon.STATES)

    @property
    def describes_noun(self) -> bool:
        """As in "a man wearing a hat" and "a wall painted blue"."""
        return self.form is Form.PAST_PARTICIPLE or (self.form is Form.PARTICIPLE and self.verb.lemma in lexicon.ATTIRE)


def verb_groups(words: Sequence[TaggedWord]) -> list[VerbGroup]:
    groups: list[VerbGroup] = []
    index = 0
    while index < len(words):
        if words[index].is_verb:
            main = _main_verb(words, index)
            start = skip_adverbs_back(words, index)
            groups.append(VerbGroup(start, index, main, _form(words, start, index), words[start : main + 1]))
            index = main
        index += 1
    return groups


def _main_verb(words: Sequence[TaggedWord], index: int) -> int:
    while True:
        following = index + 1
        while following < len(words) and _may_interrupt(words, following):
            following += 1
        if not _helps(words[index], at(words, following), at(words, index + 1)):
            return index
        index = following


def _may_interrupt(words: Sequence[TaggedWord], index: int) -> bool:
    return words[index].lower in ("all", "both", "each", "then", "now", "again") or precedes_verb(words, index)


def _helps(auxiliary: TaggedWord, verb: TaggedWord, adjacent: TaggedWord) -> bool:
    if not verb.is_verb:
        return False
    if auxiliary.tag == "MD" or (auxiliary.lemma == "do" and adjacent.lower in ("not", "n't")):
        return True
    if auxiliary.lower in lexicon.VIEWING:
        return verb.tag == "VBG" or verb.lower in lexicon.POSTURES
    if auxiliary.lemma == "have":
        return verb.tag in ("VBN", "VBD")
    return auxiliary.lemma == "be" and (verb.lemma != "be" or verb.lower == "being")


def _form(words: Sequence[TaggedWord], start: int, first: int) -> Form:
    verb = words[first]
    if verb.tag == "VBG":
        return Form.PARTICIPLE
    if at(words, start - 1).lower == "to" and verb.tag != "VBZ":
        return Form.INFINITIVE
    if verb.lower in ("dressed", "followed", "seated") or (verb.tag == "VBD" and verb.dep == "acl"):
        return Form.PAST_PARTICIPLE
    is_main = verb.dep == "ROOT" and verb.lower not in lexicon.VIEWING
    return Form.PAST_PARTICIPLE if verb.tag == "VBN" and not is_main else Form.FINITE
