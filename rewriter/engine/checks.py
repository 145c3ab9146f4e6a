"""What may be wrong with a description: flags on a model's rewrite, and hints for a person who is typing one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from annotator.text.messages import Message
from annotator.text.progress import SILENT, Progress
from rewriter.engine import english
from rewriter.engine.captions import MAX_PART
from rewriter.engine.interface import WordSource
from rewriter.engine.links import ADDED, WORD, forms_of, link_words
from rewriter.engine.rules import lexicon
from rewriter.engine.rules.analysis import Analysis, analyse
from rewriter.engine.rules.commands import PERFORMER
from rewriter.engine.rules.people import head_of, is_human
from rewriter.engine.rules.verbs import Form
from rewriter.engine.rules.words import is_known, lemma_as, tidy

NEW_WORD = "new_word"
NEGATION = "negation"
NOT_HUMAN = "not_human"
WRONG_TENSE = "wrong_tense"
REPEATED = "repeated"
SEVERAL_ACTIONS = "several_actions"

NEGATOR = re.compile(r"\b(?:not|never|no|nobody|none|nothing|neither|nor|without|cannot|unable|\w+n['’]t)\b", re.I)


@dataclass(frozen=True)
class Finding:
    kind: str
    sentence: int
    message: Message


def flag_rewrites(
    captions: Sequence[str], rewrites: Sequence[Sequence[str]], progress: Progress = SILENT
) -> list[list[Finding]]:
    """Flag each caption's rewrite. Without the English pipeline, subjects and tenses go unchecked."""
    every = [sentence for sentences in rewrites for sentence in sentences]
    analyses = _analyse(every) if english.is_available() else (Analysis() for _ in every)
    flags: list[list[Finding]] = []
    for caption, sentences in zip(captions, rewrites, strict=True):
        progress.step(len(flags), len(captions))
        mended = tidy(caption)
        links = link_words(mended, sentences)
        found = [*_new_words(mended, sentences, links), *_negations(mended, sentences, links), *_repeats(sentences)]
        for number in range(len(sentences)):
            found += _subject_and_tense(number, next(analyses))
        flags.append(sorted(found, key=lambda finding: finding.sentence))
    return flags


def hints(sentences: Sequence[str]) -> list[Finding]:
    """Where sentences depart from the guidelines: one action, a human subject, the present tense."""
    found = []
    for number, analysis in enumerate(_analyse(sentences)):
        if len(analysis.actions) > 1:
            verbs = ", ".join(action.verb.text for action in analysis.actions)
            message = Message("This may be more than one action: %(verbs)s.", {"verbs": verbs})
            found.append(Finding(SEVERAL_ACTIONS, number, message))
        found += _subject_and_tense(number, analysis)
    return found


def _analyse(sentences: Sequence[str]) -> Iterator[Analysis]:
    # The subject and the first verbs are all that is checked, and they come early.
    return analyse(sentence[: 2 * MAX_PART] for sentence in sentences)


def _subject_and_tense(number: int, analysis: Analysis) -> Iterator[Finding]:
    clause = next((clause for clause in analysis.clauses if clause.group.form is Form.FINITE), None)
    if clause is None:
        return
    head = head_of(clause.subject)
    # A noun that the dictionary lacks is a name or a typo more often than a thing.
    is_listed = not head.is_noun or lemma_as(head.lower, "NOUN")
    if clause.subject and is_listed and not is_human(clause.subject, clause.verb):
        yield Finding(NOT_HUMAN, number, Message("The subject “%(word)s” is not a person.", {"word": head.text}))

    verbs = [word for word in clause.group.words if word.is_verb]
    first = verbs[0]
    # "They put", "they hit" and "they lay" are present as likely as past.
    is_past = first.tag in ("VBD", "VBN") and first.lower != first.lemma
    if is_past or first.lower in ("will", "'ll", "wo", "would") or (first.lemma == "have" and len(verbs) > 1):
        text = " ".join(verb.text for verb in verbs)
        yield Finding(WRONG_TENSE, number, Message("“%(word)s” is not in the present tense.", {"word": text}))


def _new_words(caption: str, sentences: Sequence[str], links: Sequence[WordSource]) -> Iterator[Finding]:
    for link in links:
        sentence = sentences[link.sentence]
        word = sentence[slice(*link.span)]
        if word.lower() in lexicon.FUNCTION_WORDS | ADDED or NEGATOR.match(sentence, link.span[0]):
            continue
        if link.caption_span:
            # A close spelling mends a typo, unless both are words: "unlocks" for "locks".
            source = caption[slice(*link.caption_span)].lower()
            is_new = is_known(source) and not forms_of(source) & forms_of(word.lower())
        else:
            is_new = not (word == "person" and sentence.startswith("A person ") and _is_command(caption))
        if is_new:
            yield Finding(NEW_WORD, link.sentence, Message("“%(word)s” is not in the caption.", {"word": word}))


def _is_command(caption: str) -> bool:
    """A command has no subject, so its rewrite adds one. Without the pipeline, any caption may be one."""
    return not english.is_available() or any(c.subject is PERFORMER for c in next(_analyse([caption])).clauses)


def _negations(caption: str, sentences: Sequence[str], links: Sequence[WordSource]) -> Iterator[Finding]:
    """A sentence that keeps a negated word must keep a negation, and one that has a negation needs a source for it."""
    negated = {_negated_span(caption, match.end()): match[0] for match in NEGATOR.finditer(caption)}
    for number, sentence in enumerate(sentences):
        spans = [link.caption_span for link in links if link.sentence == number and link.caption_span]
        kept = [negated[span] for span in spans if span in negated]
        own = NEGATOR.search(sentence)
        if kept and not own:
            yield Finding(NEGATION, number, Message("The caption's “%(word)s” is lost.", {"word": kept[0]}))
        elif own and not kept and None not in negated:
            yield Finding(NEGATION, number, Message("“%(word)s” is not said of this in the caption.", {"word": own[0]}))


def _negated_span(caption: str, start: int) -> tuple[int, int] | None:
    """The first content word after a negation: "smiling" in "is not even smiling". None if the clause ends first."""
    clause = re.split(r"[,.;]| (?:and|but|then|while) ", caption[start:], maxsplit=1)[0]
    for match in WORD.finditer(caption, start, start + len(clause)):
        word = match[0].lower()
        is_adverb = word in ("even", "ever", "longer", "one", "quite", "yet") or (
            word.endswith("ly") and not lemma_as(word, "VERB")
        )
        if word not in lexicon.FUNCTION_WORDS | lexicon.VIEWING | ADDED and not is_adverb:
            return match.span()
    return None


def _repeats(sentences: Sequence[str]) -> Iterator[Finding]:
    seen = set()
    for number, sentence in enumerate(sentences):
        # "A man waves" repeats "The man is waving".
        words = tuple(lemma_as(word, "VERB") or word for word in WORD.findall(sentence.lower()) if word not in ADDED)
        if words in seen:
            yield Finding(REPEATED, number, Message("This sentence repeats an earlier one."))
        seen.add(words)
