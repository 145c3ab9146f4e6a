"""Steps worded as commands: "peel the pears and slice them". Each says what the person on screen does.

Such steps seldom have capitals or commas, and the tagger reads them as one long noun. Their grammar is narrow, though:
every action is a verb in its base form. So the verbs are found from the dictionary and the words beside them.
"""

from collections.abc import Sequence

from rewriter.engine.rules import lexicon
from rewriter.engine.rules.clauses import Clause
from rewriter.engine.rules.people import names_person
from rewriter.engine.rules.subjects import link_before, link_start
from rewriter.engine.rules.verbs import Form, VerbGroup
from rewriter.engine.rules.words import NAME, QUOTED, TaggedWord, at, lemma_as

PERFORMER = (TaggedWord("a", "DT", "a"), TaggedWord("person", "NN", "person"))


def command_clauses(words: Sequence[TaggedWord]) -> list[Clause]:
    """A clause for each step of a command, and none if the sentence is no command."""
    first = _opening_verb(words)
    if first is None:
        return []
    groups = [_group(words, first)]
    for index in range(first + 1, len(words)):
        if _is_next_step(words, index, groups[-1].main):
            groups.append(_group(words, index))
    clauses: list[Clause] = []
    ends = [*(link_start(words, group.start) for group in groups[1:]), len(words)]
    for group, end in zip(groups, ends, strict=True):
        link = link_before(words, group.start)
        clauses.append(Clause(PERFORMER, group, words[group.main + 1 : end], link, shares_subject=bool(clauses)))
    clauses[0].fronted = words[: groups[0].start]
    return clauses


def _group(words: Sequence[TaggedWord], index: int) -> VerbGroup:
    verb, start = words[index], _adverbs_start(words, index)
    is_participle = verb.lower != verb.as_verb
    verb.tag, verb.lemma = "VBG" if is_participle else "VBP", verb.as_verb
    for word in words[start:index]:
        word.tag = "VBP" if word.lower == "do" else "RB"
    return VerbGroup(start, index, index, Form.PARTICIPLE if is_participle else Form.FINITE, words[start : index + 1])


def _adverbs_start(words: Sequence[TaggedWord], index: int) -> int:
    """Where "gently" or "do not" starts. In "mix thoroughly add salt" the adverb belongs to the step before."""
    start = index - _starts_compound_verb(words, index - 1)
    while _is_manner(at(words, start - 1)):
        start -= 1
    if at(words, start).lower in ("not", "n't") and at(words, start - 1).lower == "do":
        start -= 1
    before = at(words, start - 1)
    return start if not start or before.is_connector or before.lower in lexicon.SEQUENCE_WORDS else index


def _starts_compound_verb(words: Sequence[TaggedWord], index: int) -> bool:
    return [at(words, index).lower, at(words, index + 1).lower] in lexicon.COMPOUND_VERBS


def _is_manner(word: TaggedWord) -> bool:
    if word.lower in ("not", "n't", "never", "just", "again"):
        return True
    return word.lower.endswith("ly") and not word.as_verb and (word.is_adverb or bool(lemma_as(word.lower, "ADV")))


def _is_base_verb(word: TaggedWord) -> bool:
    if word.tag in (QUOTED, NAME, "MD") or word.lower in lexicon.FUNCTION_WORDS | lexicon.PARTICLES | lexicon.STATES:
        return False
    if word.lower in lexicon.HANDLING_VERBS:
        return True
    is_modifier = word.lower in lexicon.COLOURS or word.lower in ("well", "back", "still", "even", "near", "till")
    return word.lower == word.as_verb != "" and not is_modifier


def _is_only_verb(word: TaggedWord) -> bool:
    return not lemma_as(word.lower, "NOUN") and not lemma_as(word.lower, "ADJ")


def _takes_object(words: Sequence[TaggedWord], index: int) -> bool:
    after = at(words, index + 1)
    return after.lower in lexicon.ARTICLES or after.lower in ("it", "them", "some", "all", "everything", "each", "this")


def _opening_verb(words: Sequence[TaggedWord]) -> int | None:
    index = 0
    while _leads_in(words, index):
        index += 1
    word, after = at(words, index), at(words, index + 1)
    if (word.tag == "IN" and not _is_base_verb(word)) or at(words, index - 1).lower in lexicon.TIME_LINKS:
        # "In a bowl whisk the eggs"
        if any(map(names_person, words)):
            return None
        return next((later for later in range(index + 1, len(words) - 1) if _is_unlinked_step(words, later)), None)
    if not _is_base_verb(word) or word.lower in lexicon.FOOTAGE | lexicon.ANIMALS or after.lower == "of":
        return None
    if word.lower in lexicon.PEOPLE | lexicon.GROUPS | lexicon.BODY_PARTS and word.lower not in lexicon.HANDLING_VERBS:
        return None
    if word.lower in lexicon.VIEWING_COMMANDS or (at(words, index + 2).lower == "of" and after.lower in ("up", "ups")):
        return None
    if _takes_object(words, index):
        return index
    if word.lower in lexicon.HANDLING_VERBS or _is_only_verb(word):
        is_subject = after.lemma in ("be", "have") or (after.tag == "VBZ" and _takes_object(words, index + 1))
        return None if is_subject or any(map(_is_sure_person, words[index + 1 : index + 3])) else index
    has_own_verb = any(later.tag in ("VBZ", "VBD", "MD") or later.lemma == "be" for later in words[index + 1 :])
    is_told = word.tag in ("VB", "VBP") or (word.lower in lexicon.LIKELY_VERBS and after.tag != "NNS")
    return index if is_told and not has_own_verb and not any(map(_is_sure_person, words[index + 1 :])) else None


def _is_sure_person(word: TaggedWord) -> bool:
    return word.lemma in lexicon.PEOPLE | lexicon.PERSONAL_PRONOUNS and not word.lower.endswith("ing")


def _leads_in(words: Sequence[TaggedWord], index: int) -> bool:
    word = at(words, index)
    negates = word.lower == "do" and at(words, index + 1).lower in ("not", "n't")
    return (
        negates
        or _starts_compound_verb(words, index)
        or word.is_connector
        or word.lower in lexicon.SEQUENCE_WORDS
        or _is_manner(word)
    )


def _is_next_step(words: Sequence[TaggedWord], index: int, last: int) -> bool:
    word, after = words[index], at(words, index + 1)
    start = _adverbs_start(words, index)
    link = link_before(words, start)
    if word.lower.endswith("ing") and word.as_verb not in ("", word.lower):
        return bool({"while", "before", "after"}.intersection(link))
    if not _is_base_verb(word) or after.lower == "of" or after.text == "-" or _starts_compound_verb(words, index):
        return False
    if not link:
        # "let the pan cool", "help it set"
        return words[last].lemma not in ("let", "help") and index > last + 1 and _is_unlinked_step(words, index)
    if lexicon.TIME_LINKS.intersection(link):
        return False
    if _takes_object(words, index) or "then" in link:
        return True
    if word.lower in lexicon.MASS_NOUNS or _is_compound(words, index):
        return False
    if after.tag in ("IN", "RP") and at(words, link_start(words, start) - 2).tag == "DT":
        # A bare singular seldom pairs with a noun that has an article: "into the tin and level with a knife".
        return True
    if word.lower in lexicon.HANDLING_VERBS or link_start(words, start) == last + 1:
        return True
    if lemma_as(word.lower, "ADJ") and (after.is_noun or not after.text):
        return False
    return not lemma_as(word.lower, "NOUN") or word.lower in lexicon.LIKELY_VERBS or word.tag in ("VB", "VBP")


def _is_compound(words: Sequence[TaggedWord], index: int) -> bool:
    """As in "and dry herbs", where the word may as well describe the noun."""
    word = words[index]
    describes = word.lower in lexicon.COLOURS or (word.tag == "JJ" and bool(lemma_as(word.lower, "ADJ")))
    return describes and at(words, index + 1).is_noun


def _is_unlinked_step(words: Sequence[TaggedWord], index: int) -> bool:
    """As "add" is in "warm the milk add the oats". It takes more evidence than a verb after "and"."""
    word, before, after = words[index], at(words, index - 1), at(words, index + 1)
    if not _is_base_verb(word) or before.tag in ("DT", "PRP$", "TO", "MD", "CC") or before.lower in ("not", "n't", "-"):
        return False
    if (before.tag == "IN" and before.lower not in lexicon.PARTICLES) or word.lower in lexicon.MASS_NOUNS:
        return False
    if word.lower not in lexicon.HANDLING_VERBS:
        return before.text == "," and _takes_object(words, index)
    is_surely_verb = _is_only_verb(word) or word.lower in lexicon.USUALLY_VERBS
    return _takes_object(words, index) or (bool(after.text) and is_surely_verb) or after.lower == "well"
