"""Correct the tagger where captions mislead it.

It was trained on news, where "dances", "flips" and "lands" are nouns. In a caption they are verbs as often as not,
and one wrong tag loses a whole action.
"""

from collections.abc import Sequence

from rewriter.engine.rules import lexicon
from rewriter.engine.rules.hidden_verbs import hidden_verb_tag, missing_verb, opens_phrase_before_subject
from rewriter.engine.rules.people import names_person
from rewriter.engine.rules.words import ACTIVITY_WORD, OBJECT_TAGS, TaggedWord, at, clause_has_verb, lemma_as


def correct_tags(words: list[TaggedWord]) -> None:
    for index, word in enumerate(words):
        _settle_function_word(words, index)
        _settle_activity(words, index)
        if word.is_verb:
            word.tag = _tag_of_doubtful_verb(words, index)
        if word.is_verb:
            word.lemma = _verb_lemma(word)
    for index, word in enumerate(words):
        if tag := hidden_verb_tag(words, index):
            word.tag, word.lemma, word.retagged = tag, word.as_verb, True
    if verb := missing_verb(words):
        verb.tag, verb.lemma, verb.retagged = "VBP" if verb.lower == verb.as_verb else "VBZ", verb.as_verb, True


def _verb_lemma(word: TaggedWord) -> str:
    if word.lower in ("'s", "'re", "'m"):
        return "be"
    if word.lower == "lay" or (word.lower in ("saw", "found") and word.tag != "VBD"):
        return word.lower
    return word.as_verb or word.lemma


def _settle_function_word(words: Sequence[TaggedWord], index: int) -> None:
    word, before, after = words[index], at(words, index - 1), at(words, index + 1)
    is_while = word.lower == "while" and before.lower in ("a", "little", "short", "long")
    is_person = word.lower in lexicon.PEOPLE and before.lower in lexicon.ARTICLES and after.tag in ("VBZ", "VBD", "IN")
    if is_while or is_person:
        word.tag = "NN"
    elif word.lower in lexicon.POSTURES and before.lemma in ("be", "remain"):
        word.tag = "VBN"
    elif word.lower == "her" and after.lower.endswith("ing") and after.as_verb:
        # "leads into her teaching a class"
        framed = before.lower in ("into", "of", "as", "by") or before.lemma in ("show", "see")
        if framed and after.lower not in lexicon.ING_NOUNS:
            word.tag, after.tag, after.dep = "PRP", "VBG", ""
    elif word.lower == "the" and (index == 0 or before.is_connector) and _follows_they(after, at(words, index + 2)):
        word.text, word.tag, word.retagged, after.tag = "they", "PRP", True, "VBP"


def _follows_they(word: TaggedWord, following: TaggedWord) -> bool:
    """Whether the "the" before `word` is a slip for "they", as in "the grab a rope"."""
    if word.as_verb != word.lower or names_person(word) or following.lower == "of":
        return False
    surely_verb = word.lower in lexicon.USUALLY_VERBS or not lemma_as(word.lower, "NOUN")
    return following.tag in ("DT", "PRP$") or (surely_verb and following.tag in ("IN", "RB", "RP", "TO", "VBG"))


def _settle_activity(words: Sequence[TaggedWord], index: int) -> None:
    """In "while belly dancing", "belly" is part of the verb."""
    word, before, after = words[index], at(words, index - 1), at(words, index + 1)
    if word.lower not in lexicon.ACTIVITY_WORDS or after.lower not in lexicon.ACTIVITIES:
        return
    expected = _awaits_participle(before) or before.lower in ("and", "when") or before.lemma in lexicon.TAKE_GERUND
    if expected and not at(words, index + 2).is_noun:
        word.tag, after.tag, after.dep = ACTIVITY_WORD, "VBG", ""


def _awaits_participle(word: TaggedWord) -> bool:
    if word.lower in lexicon.VIEWING or word.lower in ("while", "before", "after"):
        return True
    return word.lemma == "be" or names_person(word)


def _tag_of_doubtful_verb(words: Sequence[TaggedWord], index: int) -> str:
    """A verb's own tag, or a better one where it stands as no such verb can."""
    word, before, after = words[index], at(words, index - 1), at(words, index + 1)
    if word.lemma in ("be", "have") or word.tag == "MD":
        return word.tag
    in_compound = (before.text == "-" and before.joins(word)) or (after.text == "-" and word.joins(after))
    if in_compound or before.lower in lexicon.ARTICLES or before.tag == "POS":
        return "JJ" if after.is_noun and word.tag in ("VBG", "VBN", "VBD") else "NN"
    if word.tag == "VBG":
        return _tag_of_ing_word(words, index)
    if word.tag in ("VBN", "VBD"):
        return _tag_of_ed_word(words, index)
    if (word.lower, "to") in ((at(words, index + 2).lower, after.lower), (at(words, index - 2).lower, before.lower)):
        # "side to side"
        return "NN"
    if before.lemma == "do" and before.is_verb and word.tag == "VBZ":
        return "NNS"
    if before.lower in ("of", "with") or (word.tag == "VBZ" and before.lower in ("several", "various")):
        return "NNS" if word.tag == "VBZ" else "NN"
    return "NN" if word.tag == "VB" and _ends_list_of_nouns(words, index) else word.tag


def _follows_adjective(words: Sequence[TaggedWord], index: int) -> bool:
    """As in "a big folding chair" and "a long and winding road"."""
    index -= at(words, index - 1).lower == "and"
    return at(words, index - 1).tag == "JJ" and at(words, index - 2).lower in lexicon.ARTICLES


def _tag_of_ing_word(words: Sequence[TaggedWord], index: int) -> str:
    word, before, after = words[index], at(words, index - 1), at(words, index + 1)
    if after.is_noun and _follows_adjective(words, index):
        return "JJ"
    if _awaits_participle(before) or after.tag in OBJECT_TAGS or opens_phrase_before_subject(words, index):
        return "VBG"
    if after.is_noun and word.dep in ("amod", "compound"):
        return "JJ"
    return "NN" if word.lower in lexicon.ING_NOUNS or before.lower in ("more", "called") else "VBG"


def _tag_of_ed_word(words: Sequence[TaggedWord], index: int) -> str:
    word, before, after = words[index], at(words, index - 1), at(words, index + 1)
    if (word.dep == "amod" and not names_person(before)) or (after.is_noun and _follows_adjective(words, index)):
        return "JJ"
    # "The dogs run by" has no participle in it.
    is_main = before.is_noun and not clause_has_verb(words, index) and word.lower not in lexicon.VIEWING
    if word.tag == "VBN" and is_main and word.lower == word.lemma:
        return "VBP"
    return "VBD" if is_main and after.tag in ("DT", "PRP$") else word.tag


def _ends_list_of_nouns(words: Sequence[TaggedWord], index: int) -> bool:
    """As "spoon" does in "she washes a fork and spoon"."""
    word, after = words[index], at(words, index + 1)
    if at(words, index - 1).lower != "and" or at(words, index - 2).tag != "NN":
        return False
    if after.tag in OBJECT_TAGS or after.is_noun or word.lemma in lexicon.LIKELY_VERBS:
        return False
    tags = {earlier.tag for earlier in words[:index]}
    return "VBZ" in tags and "VB" not in tags and bool(lemma_as(word.lower, "NOUN"))
