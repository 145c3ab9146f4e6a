"""Whether a noun phrase names people, and how many."""

from collections.abc import Sequence
from enum import IntEnum

from rewriter.engine.rules import lexicon
from rewriter.engine.rules.words import NAME, NOTHING, QUOTED, TaggedWord, at, lemma_as


class Humanity(IntEnum):
    NO = 0
    UNKNOWN = 1
    YES = 2


def names_person(word: TaggedWord) -> bool:
    """Whether a noun or pronoun, taken alone, is a person or a group of people."""
    if word.tag == NAME:
        return True
    if word.lower in lexicon.PERSONAL_PRONOUNS or word.lower in lexicon.NOMINATIVE:
        return word.tag != "PRP$"
    if not word.is_noun and word.tag != "JJ":
        return False
    lemma = noun_lemma(word)
    if lemma in lexicon.PEOPLE or lemma in lexicon.GROUPS:
        return True
    return (
        word.is_noun
        and lemma.endswith(lexicon.PERSON_ENDINGS)
        and lemma not in lexicon.THINGS_WITH_PERSON_ENDINGS
        and lemma != "other"
        and word.tag != QUOTED
        and not lemma_as(lemma, "VERB")
    )


def noun_lemma(word: TaggedWord) -> str:
    return lemma_as(word.lower, "NOUN") or word.lower.removesuffix("s")


def head_index(phrase: Sequence[TaggedWord]) -> int:
    """The last word of the phrase's first run of determiners, adjectives and nouns."""
    head = 0
    for index, word in enumerate(phrase):
        so_far = phrase[head]
        complete = index > 0 and (so_far.is_noun or so_far.tag == "PRP" or so_far.lower in lexicon.STAND_INS)
        is_outside = word.is_verb or word.tag in ("IN", "TO", "WP", "WDT", "CC", ",", "RB", "RP", "-LRB-")
        if complete and "-" not in (word.text, phrase[index - 1].text):
            modifies_next = word.is_verb and not so_far.is_noun and at(phrase, index + 1).is_noun
            # "Mara broad smile" has lost an apostrophe.
            is_owned = so_far.tag == NAME and word.tag == "JJ" and at(phrase, index + 1).is_noun
            starts_another = so_far.is_noun and word.tag in ("DT", "PRP", "PRP$", "JJ") and not is_owned
            if starts_another or (is_outside and not modifies_next):
                break
        if not is_outside:
            head = index
    return head


def head_of(phrase: Sequence[TaggedWord]) -> TaggedWord:
    return at(phrase, head_index(phrase))


def humanity(phrase: Sequence[TaggedWord]) -> Humanity:
    if not phrase or phrase[0].lower == "no" or (phrase[0].is_reflexive and at(phrase, 1).lower not in ("", "and")):
        return Humanity.NO
    index = head_index(phrase)
    head, following, remainder = phrase[index], at(phrase, index + 1).lower, phrase[index + 2 :]
    lemma = noun_lemma(head)
    stands_in = head.lower in lexicon.STAND_INS or head.tag == "CD"
    if following == "of" and remainder and (stands_in or lemma in lexicon.COLLECTIVES):
        members = humanity(remainder)
        is_typo = members is Humanity.UNKNOWN and not lemma_as(head_of(remainder).lower, "NOUN")
        return Humanity.YES if is_typo and names_person(head) else members
    if names_person(head) or stands_in or lemma in lexicon.BODY_PARTS:
        return Humanity.YES
    if head.tag == QUOTED or lemma in lexicon.FOOTAGE or lemma in lexicon.ANATOMY:
        return Humanity.NO
    if following == "and" and humanity(remainder) is Humanity.YES:
        return Humanity.YES
    if lemma in lexicon.ANIMALS or not head.is_noun:
        return Humanity.NO
    capitalised = head.tag == phrase[0].tag == "NNP" and head.text.istitle()
    is_name = capitalised and not all(lemma_as(word.lower, "NOUN") for word in phrase[: index + 1])
    return Humanity.YES if is_name else Humanity.UNKNOWN


def is_human(phrase: Sequence[TaggedWord], verb: TaggedWord = NOTHING) -> bool:
    """Whether the phrase names people. For a noun on no list, what it is doing decides."""
    verdict = humanity(phrase)
    return verdict is Humanity.YES or (verdict is Humanity.UNKNOWN and verb.lemma in lexicon.HUMAN_VERBS)


def is_plural(phrase: Sequence[TaggedWord]) -> bool:
    index = head_index(phrase)
    head, following = at(phrase, index), at(phrase, index + 1).lower
    if following == "and" or any(word.lower == "and" and is_human(phrase[i + 1 :]) for i, word in enumerate(phrase)):
        return True
    if following == "of" and noun_lemma(head) in lexicon.COLLECTIVES:
        return True
    if head.tag == "CD":
        return head.lower not in ("one", "1")
    return head.lower in lexicon.PLURALS or head.tag in ("NNS", "NNPS")


def takes_either_number(phrase: Sequence[TaggedWord]) -> bool:
    """As in "the team wins" and "the team win"."""
    lemma = noun_lemma(head_of(phrase))
    return lemma in lexicon.GROUPS or lemma in lexicon.COLLECTIVES
