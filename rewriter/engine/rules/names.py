"""Find people's names, and the verbs that follow them.

The tagger takes a name that opens a sentence for any part of speech, and "Mara steps" for one compound noun.
"""

from collections.abc import Sequence

from rewriter.engine.rules import lexicon
from rewriter.engine.rules.words import NAME, OBJECT_TAGS, QUOTED, TaggedWord, at, inflect, is_known, lemma_as

CLOSED_TAGS = frozenset({"DT", "PDT", "PRP", "PRP$", "IN", "TO", "CC", "CD", "EX", "WP", "WDT", "WRB", QUOTED})


def mark_names(words: Sequence[TaggedWord]) -> None:
    if not any(word.text.islower() for word in words):
        # In a title every word has a capital.
        return
    start = 0
    while start < len(words):
        end = start
        while _may_be_name(words, end) or (end > start and at(words, end).text == "-" and _may_be_name(words, end + 1)):
            end += 1
        if end > start and _names_someone(words, start, end):
            for word in words[start:end]:
                word.tag = NAME
            _mark_verb(words, start, end)
        start = end + 1


def _may_be_name(words: Sequence[TaggedWord], index: int) -> bool:
    word, after = at(words, index), at(words, index + 1)
    if not word.text[:1].isupper() or word.text.isupper() or word.tag == QUOTED or word.is_connector:
        return False
    if word.lower in lexicon.FUNCTION_WORDS | lexicon.ARTICLES | lexicon.SEQUENCE_WORDS | lexicon.PERSONAL_PRONOUNS:
        return False
    if word.lower in lexicon.STAND_INS | lexicon.NO_ONE or (word.tag in CLOSED_TAGS and not _is_third_person(after)):
        return False
    return index > 0 or _opens_with_name(words)


def _opens_with_name(words: Sequence[TaggedWord]) -> bool:
    """The first word has a capital whatever it is, so the words after it decide."""
    word, after = words[0], at(words, 1)
    verb = next((later for later in words[1:] if not later.lower.endswith("ly") and later.text != ","), after)
    if (lemma_as(word.lower, "ADV") and word.tag != "NNP") or word.tag in ("DT", "EX", "WP", "WDT", "CD"):
        return False
    if word.lower.endswith(("ing", "ed")) and (word.as_verb or not _is_third_person(after)) and len(word.text) > 4:
        return False
    if word.lower in lexicon.MASS_NOUNS:
        return False
    if not is_known(word.lower) or (word.tag == "NNP" and after.text.istitle()):
        return True
    # A count noun cannot stand bare in the singular, so "Penny opens it" has a name in it, and "Rain falls" has none.
    noun = lemma_as(word.lower, "NOUN")
    if noun not in ("", word.lower) or noun in lexicon.FOOTAGE | lexicon.ANIMALS | lexicon.PEOPLE:
        return False
    if not _is_third_person(verb):
        return (word.tag == "NNP" and not noun and after.tag != "DT") or (
            after.lower in ("and", ",") and at(words, 2).tag == "NNP"
        )
    # "Huge flames burst" and "Cut slices" have a plural there.
    if verb.tag != "VBZ" and (at(words, verb.index + 1).is_verb or word.lower in lexicon.HANDLING_VERBS):
        return False
    is_bodily = verb.as_verb in lexicon.HUMAN_VERBS | lexicon.USUALLY_VERBS
    is_no_noun = word.tag == "NNP" or (verb.tag == "VBZ" and not word.is_noun)
    return is_no_noun or is_bodily or any(map(_is_personal, words[1:]))


def _is_personal(word: TaggedWord) -> bool:
    return word.tag == "NNP" or word.lower in ("him", "his", "her", "himself", "herself")


def _is_third_person(word: TaggedWord) -> bool:
    return bool(word.as_verb) and word.text == inflect(word.as_verb, "VBZ")


def _names_someone(words: Sequence[TaggedWord], start: int, end: int) -> bool:
    """Tell a person from a place ("in Oslo"), a thing ("the Frisbee") and a label ("Greek food")."""
    before, last, after = at(words, start - 1), words[end - 1], at(words, end)
    if before.lower in ("in", "inside", "outside", "called", "named") or last.lower in lexicon.FOOTAGE:
        return False
    if before.lower in ("at", "on") and (start == 1 or end > start + 1) and is_known(last.lower):
        return False
    if before.lower in lexicon.ARTICLES or before.tag in ("DT", "PRP$", "CD"):
        return False
    if before.lemma in lexicon.FOOTAGE and before.is_noun:
        return False
    if (before.tag == "JJ" or before.lower == "of") and is_known(last.lower):
        return False
    if after.lower.endswith("ing") and at(words, end + 1).is_noun and (is_known(last.lower) or last.tag == "JJ"):
        # "Swiss rolling pins"
        return False
    return not (after.tag in ("NN", "NNS") and not after.as_verb)


def _mark_verb(words: Sequence[TaggedWord], start: int, end: int) -> None:
    """A name at the head of a clause is its subject, so the next word is a verb if it can be."""
    before = at(words, start - 1)
    if (before.is_verb and before.tag != "VBG") or (before.tag in ("IN", "TO") and not before.is_connector):
        return
    index = end
    if at(words, end).text == "," and start == 0:
        # "Mara, alone in the shop, types"
        commas = [word.index for word in words if word.text == ","]
        is_aside = len(commas) > 1 and not _is_third_person(at(words, end + 1))
        index = commas[is_aside] + 1
    while at(words, index).lower.endswith("ly") and at(words, index).text.islower():
        index += 1
    verb, after = at(words, index), at(words, index + 1)
    if not verb.as_verb or (verb.is_verb and verb.tag not in ("VB", "VBP")):
        return
    # "Mara eyes widen" has lost an apostrophe.
    is_owned = verb.as_verb in lexicon.ANATOMY and after.tag not in OBJECT_TAGS and after.as_verb == after.text != ""
    is_pair = before.lower == "and" and at(words, start - 2 - (at(words, start - 2).text == ",")).tag == NAME
    if _is_third_person(verb) and not is_owned:
        verb.tag, verb.lemma = "VBZ", verb.as_verb
    elif is_pair and verb.text == verb.as_verb and verb.tag not in CLOSED_TAGS | {"RB", "RP"}:
        verb.tag, verb.lemma = "VBP", verb.as_verb
