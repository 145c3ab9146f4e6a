"""Write an action as a sentence in the present or the present progressive."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rewriter.engine.rules import lexicon
from rewriter.engine.rules.actions import Action
from rewriter.engine.rules.people import head_of, is_plural, takes_either_number
from rewriter.engine.rules.words import NAME, TaggedWord, inflect

MODALS = {"can": "can", "could": "can", "must": "must", "should": "should"}


def write(action: Action) -> str:
    parts = [_join(action.setting), _subject(action.subject), *_verb(action), _join(action.rest)]
    text = " ".join(filter(None, parts))
    text = re.sub(r" (?=[,;:]|'s\b)", "", text).strip(" ,;:")
    return text[:1].upper() + text[1:] + ("" if text.endswith(('."', '!"', '?"')) else ".")


def _join(words: Sequence[TaggedWord]) -> str:
    """Keep the caption's own spacing between words that were neighbours in it."""
    spaced = [word.text + ("" if word.joins(following) else " ") for word, following in pairwise(words)]
    return "".join(spaced) + words[-1].text if words else ""


def _subject(subject: Sequence[TaggedWord]) -> str:
    words = [
        word
        for word in subject
        if word.lower not in lexicon.VIEWING and not (word.lower in lexicon.SEQUENCE_WORDS and word.is_adverb)
    ] or subject
    first, head = words[0], head_of(words)
    if head is first and head.lower in lexicon.NOMINATIVE:
        return f"{lexicon.NOMINATIVE[head.lower]} {_join(words[1:])}".strip(" ,")
    text = _join(words).strip(" ,")
    if text.count(",") == 1 and head.tag == NAME and " and " not in text and first is head:
        # The comma that closes an aside: "Mara, in a red coat,"
        text += ","
    lacks_article = first.tag in ("NN", "JJ") and first.lower not in lexicon.STAND_INS and not is_plural(words)
    if lacks_article and head.lower in ("man", "woman", "boy", "girl", "person"):
        return f"{'an' if first.lower[0] in 'aeiou' else 'a'} {text[0].lower()}{text[1:]}"
    return text


def _verb(action: Action) -> list[str]:
    verb, finite = action.verb, action.auxiliary or action.verb
    plural = is_plural(action.subject)
    if takes_either_number(action.subject) and finite.tag in ("VBZ", "VBP"):
        plural = finite.tag == "VBP"
    adverbs = [word.lower.replace("n't", "not") for word in action.adverbs]
    be = "am" if action.subject[0].lower == "i" else "are" if plural else "is"
    if verb.lemma == "be":
        return [be, *adverbs]
    if action.progressive:
        as_written = verb.tag == "VBG" or verb.lower in lexicon.POSTURES or verb.lower in ("done", "finished")
        return [be, *adverbs, verb.lower if as_written else inflect(verb.lemma, "VBG")]
    if finite.lower == "ca":
        return ["can't", verb.lemma]
    if action.auxiliary and finite.lower in MODALS:
        return [MODALS[finite.lower], *adverbs, verb.lemma]
    if "not" in adverbs:
        return ["do" if plural else "does", *adverbs, verb.lemma]
    return [*adverbs, inflect(verb.lemma, "VBP" if plural else "VBZ")]
