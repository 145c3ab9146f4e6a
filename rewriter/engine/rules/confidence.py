"""How likely the rules are to be wholly right about a caption: a logistic regression over signs of trouble."""

import math

from rewriter.engine.rules import lexicon
from rewriter.engine.rules.analysis import Analysis
from rewriter.engine.rules.commands import PERFORMER
from rewriter.engine.rules.people import Humanity, humanity, names_person
from rewriter.engine.rules.words import TaggedWord, lemma_as

# From `python benchmarks/rules.py --fit`, on the training captions.
WEIGHTS = {
    "bias": 4.35,
    "lower_case": -0.99,
    "words": -1.02,
    "actions": -0.59,
    "dropped_clauses": -0.78,
    "guessed_subjects": -0.95,
    "unknown_subjects": -0.13,
    "retagged_words": -0.43,
    "misspelt_words": -0.85,
    "connectors_left": -1.07,
    "participles_left": -0.48,
    "verbs_left": -1.57,
    "footage_left": -1.17,
    "clauses_in_subjects": -0.28,
    "pronouns": -0.02,
    "past_verbs": -0.74,
    "idle_people": -1.14,
    "no_verb": -2.67,
}


def confidence(analysis: Analysis) -> float:
    logit = sum(WEIGHTS[name] * value for name, value in signs_of_trouble(analysis).items())
    return 0.5 + math.tanh(logit / 2) / 2


def signs_of_trouble(analysis: Analysis) -> dict[str, float]:
    words, actions = analysis.words, analysis.actions
    unsplit = [word for action in actions for word in action.rest]
    subjects = [word for action in actions for word in action.subject]
    counts = {
        "words": len(words) / 5,
        "actions": len(actions),
        "dropped_clauses": max(len(analysis.clauses) - len(actions), 0),
        "guessed_subjects": sum(action.guessed for action in actions),
        "unknown_subjects": sum(humanity(clause.subject) is Humanity.UNKNOWN for clause in analysis.clauses),
        "retagged_words": sum(word.retagged for word in words),
        "misspelt_words": sum(map(_is_unknown, words)),
        "connectors_left": sum(word.is_connector for word in unsplit),
        "participles_left": sum(word.lower.endswith("ing") for word in unsplit),
        "verbs_left": sum(word.tag in ("VBZ", "VBP", "VBD") for word in unsplit),
        "footage_left": sum(word.lemma in lexicon.FOOTAGE and word.lemma != "camera" for word in unsplit + subjects),
        "clauses_in_subjects": sum(word.is_verb or word.is_connector for word in subjects),
        "pronouns": sum(word.lower in ("it", "them") for word in unsplit),
        "past_verbs": sum(action.verb.tag in ("VBD", "VBN", "VB") for action in actions),
        "idle_people": 0 if actions else sum(map(names_person, words)),
        "no_verb": not analysis.clauses,
    }
    is_command = any(action.subject is PERFORMER for action in actions)
    lower_case = bool(words) and words[0].text.islower() and not is_command
    return {"bias": 1.0, "lower_case": float(lower_case)} | {name: math.log1p(count) for name, count in counts.items()}


def _is_unknown(word: TaggedWord) -> bool:
    is_content = word.is_noun or word.is_verb or word.tag == "JJ"
    return is_content and word.text.islower() and not any(lemma_as(word.lower, pos) for pos in ("NOUN", "VERB", "ADJ"))
