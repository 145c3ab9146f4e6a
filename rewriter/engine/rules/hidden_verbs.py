"""Find the verbs that the tagger took for nouns or adjectives."""

from collections.abc import Sequence
from itertools import pairwise

from rewriter.engine.rules import lexicon
from rewriter.engine.rules.people import head_of, is_human, is_plural, names_person, takes_either_number
from rewriter.engine.rules.words import (
    FINITE_TAGS,
    NAME,
    NOUN_PHRASE_TAGS,
    OBJECT_TAGS,
    QUOTED,
    TaggedWord,
    at,
    inflect,
    lemma_as,
    skip_adverbs_back,
)

CLAUSE_VERB_TAGS = FINITE_TAGS | {"VB"}


def hidden_verb_tag(words: Sequence[TaggedWord], index: int) -> str:
    """The tag of the word if it is really a verb, and otherwise nothing."""
    word, after = words[index], at(words, index + 1)
    tag = _tag_as_verb(word)
    if not tag or (after.text == "-" and word.joins(after)):
        return ""
    before = at(words, skip_adverbs_back(words, index) - 1)
    if tag == "VBG":
        return tag if _is_participle(words, index, before) else ""
    if tag == "VBZ" and not lemma_as(word.lower, "NOUN") and before.tag not in ("DT", "JJ", "IN", "PRP$"):
        return tag
    if after.tag in FINITE_TAGS or (names_person(word) and after.tag not in OBJECT_TAGS):
        return ""
    linked = before.lower in ("and", "then", ",", "but") or (before.lower, at(words, index - 2).lower) == ("as", "well")
    found = (linked and _continues_verbs(words, index, tag)) or _completes_subject(words, index, tag)
    return tag if found else ""


def missing_verb(words: Sequence[TaggedWord]) -> TaggedWord | None:
    """The likeliest verb of a sentence that presents people, and in which no verb has been found for them."""
    start = 2 + (at(words, 1).lower == "then") if at(words, 0).lower == "we" else 0
    if not is_human(words[start:]) or any(word.tag in CLAUSE_VERB_TAGS for word in words[start:]):
        return None
    for before, word in pairwise(words[start:]):
        if word.is_verb and word.lemma not in lexicon.ATTIRE:
            break
        after = at(words, word.index + 1)
        if not word.as_verb or word.text not in (word.as_verb, inflect(word.as_verb, "VBZ")) or not before.is_noun:
            continue
        if word.tag == "IN" or word.lower in lexicon.PARTICLES | {"close"} or names_person(word):
            continue
        if after.lower in ("", "of") or (after.tag == "CC" and word.as_verb in lexicon.USUALLY_NOUNS):
            continue
        follows_person = names_person(before) and word.as_verb not in lexicon.BODY_PARTS | lexicon.ANATOMY
        is_likely = word.as_verb in lexicon.LIKELY_VERBS and after.tag == "IN"
        if (follows_person and not after.is_verb) or after.tag in OBJECT_TAGS or is_likely:
            return word
    return None


def _tag_as_verb(word: TaggedWord) -> str:
    is_name = word.tag in (NAME, QUOTED) or (word.tag == "NNP" and word.text.istitle())
    is_open = word.is_noun or word.tag == "JJ" or (word.lower.endswith("es") and not word.is_verb)
    if not is_open or is_name or not word.as_verb or word.lower in lexicon.COLOURS:
        return ""
    if word.lower == word.as_verb:
        return "VBP"
    if word.lower.endswith("ing"):
        return "VBG"
    return "VBZ" if word.lower == inflect(word.as_verb, "VBZ") else ""


def _is_participle(words: Sequence[TaggedWord], index: int, before: TaggedWord) -> bool:
    word, after = words[index], at(words, index + 1)
    if before.lemma == "be" or before.lower in lexicon.VIEWING or before.lower in ("while", "before"):
        return True
    if word.lower in lexicon.ING_NOUNS or before.tag == "JJ" or before.lower in lexicon.ARTICLES:
        return before.lower == "other" and not after.is_noun
    if after.tag in OBJECT_TAGS or names_person(before) or opens_phrase_before_subject(words, index):
        return True
    if before.lower in lexicon.ACTIVITY_WORDS and word.lower in lexicon.ACTIVITIES:
        return False
    if after.is_noun:
        ends_phrase = before.is_noun or before.tag in ("RB", "RP") or before.lower in lexicon.PARTICLES
        ends_phrase |= before.lower == "and" or (before.is_verb and before.lemma in lexicon.POSTURE_VERBS | {"pose"})
        return ends_phrase and word.as_verb in lexicon.TAKE_BARE_OBJECTS | lexicon.HUMAN_VERBS
    if before.lower in ("and", ","):
        last = next((earlier for earlier in reversed(words[:index]) if earlier.is_verb), None)
        return last is not None and last.tag == "VBG" and after.tag not in FINITE_TAGS
    if before.lower in ("one", "another", "others"):
        return True
    ends_phrase = before.is_noun and after.tag in ("IN", "RB", "RP", "")
    if ends_phrase and not after.text and {earlier.lemma for earlier in words if earlier.is_verb} == {"be"}:
        # "They are on a lake kayaking"
        return is_human(words)
    return ends_phrase and (word.as_verb in lexicon.LIKELY_VERBS or word.as_verb in lexicon.HUMAN_VERBS)


def opens_phrase_before_subject(words: Sequence[TaggedWord], index: int) -> bool:
    """As the "-ing" words do in "Smelling smoke, Mara runs" and "Pale and trembling, she sits"."""
    comma = next((word.index for word in words[index:] if word.text == ","), None)
    if comma is None or any(word.is_noun or word.is_verb or word.tag in ("DT", "IN") for word in words[:index]):
        return False
    return not any(word.tag in FINITE_TAGS for word in words[:comma]) and is_human(words[comma + 1 :])


def _continues_verbs(words: Sequence[TaggedWord], index: int, tag: str) -> bool:
    """Tell "he jumps and lands on the mat" from "he does jumps and flips on the mat"."""
    word, after = words[index], at(words, index + 1)
    earlier_tags = {earlier.tag for earlier in words[:index] if earlier.is_verb}
    if not earlier_tags or after.lower == "of":
        return False
    if not lemma_as(word.lower, "NOUN") and not lemma_as(word.lower, "ADJ"):
        return True
    if after.tag in ("DT", "PRP", "PRP$", NAME) and word.tag != "JJ":
        return True
    if not earlier_tags & ({"VBZ"} if tag == "VBZ" else {"VBP", "VB"}):
        # Captions often slip in agreement: "he jumps and land on the mat".
        return bool(earlier_tags & FINITE_TAGS) and word.as_verb in lexicon.USUALLY_VERBS and after.tag in ("IN", "TO")
    if after.tag in OBJECT_TAGS or words[index - 1].lower == "then" or words[index - 1].lower.endswith("ly"):
        return bool(after.text) or word.tag != "JJ"
    if word.tag == "JJ":
        return False

    partner = next(
        earlier for earlier in reversed(words[: skip_adverbs_back(words, index)]) if not earlier.is_connector
    )
    if partner.is_verb and partner.tag != "VBG":
        return True
    if partner.tag in ("RP", "RB", "PRP"):
        return tag == "VBZ" or not after.is_noun
    if word.as_verb in lexicon.USUALLY_VERBS:
        return True
    # A plural with no determiner seldom pairs with a singular that has one.
    if tag != "VBZ" or partner.tag != "NN":
        return False
    goes_on = after.tag not in ("", ",", "CC")
    return word.as_verb in lexicon.LIKELY_VERBS or (goes_on and word.as_verb not in lexicon.USUALLY_NOUNS)


def _completes_subject(words: Sequence[TaggedWord], index: int, tag: str) -> bool:
    """As "dances" does in "a girl in red dances": the words before it are a subject that has no verb yet."""
    word, after = words[index], at(words, index + 1)
    subject = _waiting_subject(words, skip_adverbs_back(words, index))
    if not subject:
        return False
    head, before = head_of(subject), subject[-1]
    is_first = not any(earlier.tag in CLAUSE_VERB_TAGS for earlier in words[:index])
    directly = head is before or names_person(before)
    announced = at(words, subject[0].index - 1).lower in ("while", "when", "as")
    likely = word.as_verb in lexicon.LIKELY_VERBS
    if not is_human(subject) and head.lower not in ("camera", "dog", "video", "screen"):
        expected = announced or (likely and not after.text and subject[0].lower == "the")
        is_verb = tag == "VBZ" and word.as_verb not in lexicon.USUALLY_NOUNS and not _finite_verb_follows(words, index)
        return directly and expected and is_verb

    counts = head.tag == "CD" or (head.lower in lexicon.STAND_INS and head.lower not in ("one", "another", "others"))
    counts &= not (head.lower in ("all", "both") and tag == "VBP" and likely)
    if head is before and counts and not (likely and subject[0].lower == "the"):
        return False
    if after.tag in OBJECT_TAGS or after.tag == NAME:
        return directly or _agrees(subject, tag)
    # A person is seldom the first half of a compound, so "a woman tips" and "as the crowd gathers" have verbs.
    if directly and (announced or (names_person(before) and tag == "VBZ" and not is_plural(subject))):
        likely |= is_first or word.as_verb not in lexicon.USUALLY_NOUNS
    if not _agrees(subject, tag) and not (likely and (directly or is_first) and after.tag in ("IN", "RB", "TO", "CC")):
        return False
    if after.lower == "of" or _finite_verb_follows(words, index):
        return False
    if not directly and any(earlier.tag == "VBG" and earlier.lemma not in lexicon.ATTIRE for earlier in subject):
        return likely and tag == "VBZ"
    if likely or not is_first or after.tag == "VBG":
        return likely and (word.as_verb != "pan" or head.lower == "camera")
    if directly:
        return before.lower not in lexicon.BODY_PARTS
    # Of "in gym shorts dances", the last word that could be the verb is the verb.
    return word.as_verb not in lexicon.USUALLY_NOUNS and _tag_as_verb(after) != tag and after.tag not in ("CC", ",", "")


def _agrees(subject: Sequence[TaggedWord], tag: str) -> bool:
    return is_plural(subject) == (tag == "VBP") or takes_either_number(subject)


def _waiting_subject(words: Sequence[TaggedWord], end: int) -> Sequence[TaggedWord]:
    """The words before `end`, back to the last connector, unless a verb stands among them."""
    if not _may_end_subject(words, end - 1):
        return ()
    start = end - 1
    while start > 0 and not words[start - 1].is_connector and words[start - 1].tag not in CLAUSE_VERB_TAGS:
        start -= 1
    if at(words, start - 1).tag in CLAUSE_VERB_TAGS and at(words, start - 2).lower not in ("we", "you"):
        return ()
    if not any(earlier.tag in CLAUSE_VERB_TAGS for earlier in words[:start]):
        start = 0
    while start < end and (words[start].is_connector or words[start].is_adverb):
        start += 1
    subject = words[start:end]
    return () if at(subject, 0).is_verb else subject


def _may_end_subject(words: Sequence[TaggedWord], index: int) -> bool:
    last = at(words, index)
    if last.tag == "PRP$":
        # "A man beside her paints a wall"
        return last.lower == "her" and at(words, index + 2).tag in ("DT", "PRP$")
    if last.tag == "JJ":
        return at(words, index - 1).lower == "in" or names_person(last) or last.lower in ("other", "left", "right")
    return last.tag in NOUN_PHRASE_TAGS | {"RB", "RP", "VBG"} and last.lower not in lexicon.ARTICLES


def _finite_verb_follows(words: Sequence[TaggedWord], index: int) -> bool:
    for word in words[index + 1 :]:
        if word.is_connector or word.lower in lexicon.EMBEDDERS or word.tag in ("TO", "WP"):
            return False
        if word.tag in ("VBZ", "VBP", "MD"):
            return True
    return False
