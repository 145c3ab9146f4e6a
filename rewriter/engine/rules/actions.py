"""Decide which clauses are human actions, and give each the words that it shares with its neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from rewriter.engine.rules import lexicon
from rewriter.engine.rules.clauses import Clause
from rewriter.engine.rules.people import head_index, head_of, is_human, is_plural
from rewriter.engine.rules.verbs import Form
from rewriter.engine.rules.words import NAME, NOUN_PHRASE_TAGS, TaggedWord, at


@dataclass
class Action:
    """The parts of one sentence, before its verb is inflected."""

    subject: Sequence[TaggedWord]
    adverbs: Sequence[TaggedWord]
    verb: TaggedWord
    rest: list[TaggedWord]
    progressive: bool = False
    auxiliary: TaggedWord | None = None
    """The caption's own finite verb, if that is not the main one."""
    guessed: bool = False
    setting: Sequence[TaggedWord] = ()
    """A phrase that stays before the subject: "In the kitchen,"."""


def find_actions(clauses: Sequence[Clause]) -> list[Action]:
    actions: list[Action] = []
    clauses = _with_late_subject(clauses)
    for previous, clause, following in zip([None, *clauses], clauses, [*clauses[1:], None], strict=False):
        action = _made_active(clause) or _action(clause)
        if action is None:
            if actions and previous and previous.inside_subject and clause.shares_subject and clause.verb.lemma == "be":
                # "People playing drums are on the stage"
                actions[-1].rest += _location(clause)
            continue
        if not actions and previous:
            action.rest = _with_pronoun_resolved(action.rest, clauses[0].subject)
        if following and following.shares_subject:
            action.rest += _shared_object(action, following)
        if previous and clause.shares_subject and clause.group.form is Form.PARTICIPLE:
            # "A man is in a garden digging"
            action.rest += _location(previous)
        place = _fronted_place(clause.fronted)
        is_manner = at(place, 0).lower in ("again", "for", "with")
        if place and not is_manner and clause.fronted[-1].text == "," and clause.group.form is Form.FINITE:
            action.setting = [*place, clause.fronted[-1]]
        else:
            action.rest += place
        if clause.shares_subject and actions:
            action = _with_phase_repeated(action, clause, actions[-1])
        actions += _with_gap_filled(action, clause)
    return actions


def _with_late_subject(clauses: Sequence[Clause]) -> list[Clause]:
    """In "After drying it, she leaves", the participle's subject comes later."""
    leading = list(takewhile(lambda clause: not clause.subject, clauses))
    later = list(clauses[len(leading) :])
    subject = later[0].subject if later else ()
    return [replace(c, subject=subject) if c.group.form is Form.PARTICIPLE else c for c in leading] + later


def _adverbs(clause: Clause) -> list[TaggedWord]:
    return [word for word in clause.group.words if not word.is_verb and word.lower not in lexicon.SEQUENCE_WORDS]


def _action(clause: Clause) -> Action | None:
    subject, group, rest = clause.subject, clause.group, _trim(clause.rest)
    if clause.is_frame or _is_state(clause, rest):
        return None
    if subject[0].lower in ("him", "her", "them") and at(subject, 1).tag in ("IN", "RB"):
        # "We see him in the woods running"
        subject, rest = subject[:1], [*rest, *(subject[1:] if subject[1].lower != "from" else ())]
    progressive = group.verb.tag == "VBG" or group.is_passive
    auxiliary = next(iter(group.auxiliaries), None)
    return Action(subject, _adverbs(clause), group.verb, rest, progressive, auxiliary, clause.guessed)


def _is_state(clause: Clause, rest: Sequence[TaggedWord]) -> bool:
    verb, after = clause.verb, at(rest, 0)
    acts_later = any(word.tag in ("VBG", "VB") and word.lemma not in lexicon.STATES for word in rest[:2])
    if clause.group.is_passive:
        return verb.lower not in lexicon.POSTURES and not (verb.lower in ("done", "finished") and acts_later)
    if verb.lemma == "have":
        has_done = verb.tag == "VBG" and any(word.tag == "VBN" for word in rest)
        return not (has_done or after.lower == "to" or any(w.lower in lexicon.HAD_AS_ACTIONS for w in rest[:3]))
    if verb.lemma in ("look", "get"):
        has_quality = (
            0 < len(rest) <= 2 and rest[-1].tag == "JJ" and rest[-1].lower != "ready" and not after.is_reflexive
        )
        return has_quality or (after.tag == "VBN" and after.lower not in ("dressed", "done"))
    if verb.lemma in ("appear", "seem", "be", "remain"):
        is_about_to = after.lower in ("able", "about") and any(word.tag == "VB" for word in rest)
        return not (acts_later or is_about_to or after.lower in lexicon.POSTURES)
    if verb.lemma in ("show", "see"):
        return after.lower == "text" or (verb.lemma == "see" and not rest)
    return verb.lemma in lexicon.STATES


def _made_active(clause: Clause) -> Action | None:
    """Turn "the ball is caught by a boy" into "a boy catches the ball"."""
    verb, rest = clause.verb, _trim(clause.rest)
    by = next((index for index, word in enumerate(rest) if word.lower == "by"), None)
    if by is None or not clause.group.is_passive or not clause.subject:
        return None
    agent = rest[by + 1 :]
    names_no_deed = verb.lemma in ("follow", "surround") or verb.lower in lexicon.VIEWING | lexicon.POSTURES
    if names_no_deed or not is_human(agent) or agent[0].lower == "hand":
        return None
    end = head_index(agent) + 1
    if at(agent, end).lower in ("of", "in", "wearing", "and"):
        end = len(agent)
    progressive = any(word.lower == "being" for word in clause.group.words)
    rest = [*_as_object(clause.subject), *rest[:by], *agent[end:]]
    return Action(agent[:end], _adverbs(clause), verb, rest, progressive, guessed=True)


def _trim(rest: Sequence[TaggedWord]) -> list[TaggedWord]:
    """Drop sequence words, closing phrases such as "in the end", and connectors that a cut has left behind."""
    kept = [
        word
        for index, word in enumerate(rest)
        if not (word.lower in lexicon.SEQUENCE_WORDS and word.is_adverb and at(rest, index + 1).lower != "to")
    ]
    while length := _closing_length(kept):
        del kept[-length:]
    return kept


def _closing_length(rest: Sequence[TaggedWord]) -> int:
    last = at(rest, len(rest) - 1)
    for phrase in lexicon.CLOSING_PHRASES:
        if [word.lower for word in rest[-len(phrase) :]] == phrase:
            return len(phrase)
    if last.lemma in ("shot", "clip", "video"):
        # "in several shots"
        noun_phrase = list(takewhile(lambda word: word.tag != "IN", reversed(rest)))
        return len(noun_phrase) + 1 if at(rest, len(rest) - len(noun_phrase) - 1).lower == "in" else 0
    return int(last.tag == "CC" or (last.is_connector and last.lower not in ("once", "before")))


def _with_pronoun_resolved(rest: list[TaggedWord], thing: Sequence[TaggedWord]) -> list[TaggedWord]:
    """In "a kite falls and a boy catches it", "it" would lose its meaning with the clause that is dropped."""
    pronoun = "them" if is_plural(thing) else "it"
    index = next((index for index, word in enumerate(rest) if word.lower == pronoun), None)
    if index is None or not 1 < len(thing) < 5 or is_human(thing) or head_of(thing).lemma in lexicon.FOOTAGE:
        return rest
    return [*rest[:index], *_as_object(thing), *rest[index + 1 :]]


def _as_object(subject: Sequence[TaggedWord]) -> list[TaggedWord]:
    first, *others = subject
    text = lexicon.ACCUSATIVE.get(first.lower, first.text if first.tag in ("NNP", NAME) else first.lower)
    return [replace(first, text=text), *others]


def _location(clause: Clause) -> list[TaggedWord]:
    """Where a clause such as "is in a garden" or "is seen outside" puts its subject."""
    rest = _trim(clause.rest)
    is_place = at(rest, 0).tag == "IN" or at(rest, 0).lower in ("out", "outside", "outdoors", "inside", "indoors")
    return rest if is_place and (clause.verb.lemma == "be" or clause.verb.lower in lexicon.VIEWING) else []


def _fronted_place(fronted: Sequence[TaggedWord]) -> list[TaggedWord]:
    """Keep "In the kitchen" and "Slowly" for the end of the sentence, but not "In the end" or "In the next shot"."""
    phrase = [word for word in fronted if not word.is_connector and word.lower not in lexicon.SEQUENCE_WORDS]
    if not phrase or any(word.lower in ("after", "before", "once", "when") for word in fronted):
        return []
    if any(word.lemma in lexicon.TIME_NOUNS or word.lemma in lexicon.FOOTAGE for word in phrase):
        return []
    first = phrase[0]
    if first.tag not in ("IN", "TO") and not first.lower.endswith("ly") and first.lower not in lexicon.PLACE_ADVERBS:
        return []
    return [replace(first, text=first.lower), *phrase[1:]]


def _shared_object(action: Action, following: Clause) -> list[TaggedWord]:
    """In "she washes and dries her hair", both verbs take the object."""
    verb = action.verb
    if action.rest:
        verb = action.rest[-1]
        if action.verb.lemma not in lexicon.PHASES or len(action.rest) > 2 or not verb.is_verb:
            return []
    if verb.lemma in lexicon.INTRANSITIVE or following.link not in (["and"], [","], ["then"], ["and", "then"]):
        return []
    if following.verb.lemma in ("let", "help"):
        return []
    rest = _trim(following.rest)
    is_object = at(rest, 0).tag in NOUN_PHRASE_TAGS and not (len(rest) == 1 and rest[0].tag == "JJ")
    return rest if is_object and (verb.tag == "VBG") == (following.verb.tag == "VBG") else []


def _with_phase_repeated(action: Action, clause: Clause, previous: Action) -> Action:
    """The second action of "he starts to cut it and paint it" is "he starts to paint it"."""
    if previous.verb.lemma not in lexicon.PHASES or previous.subject != action.subject or action.auxiliary:
        return action
    if action.verb.lemma in lexicon.PHASES | {"end"} or not clause.link or not set(clause.link) <= {"and", ","}:
        return action
    opener = at(previous.rest, 0)
    if opener.lower == "to" and action.verb.lower == action.verb.lemma:
        return replace(previous, adverbs=(), setting=(), rest=[opener, *action.adverbs, action.verb, *action.rest])
    if opener.tag == "VBG" and action.verb.tag == "VBG" and "and" in clause.link:
        return replace(previous, adverbs=(), setting=(), rest=[*action.adverbs, action.verb, *action.rest])
    return action


def _with_gap_filled(action: Action, clause: Clause) -> list[Action]:
    """Make two actions of "she lifts it to her chest, then over her head"."""
    then = next((index for index, word in enumerate(clause.rest) if word.lower == "then"), 0)
    resumed = at(clause.rest, then + 1)
    if not then or resumed not in action.rest or any(word.is_verb for word in clause.rest):
        return [action]
    cut = action.rest.index(resumed)
    first = _trim(action.rest[:cut])
    shared = [] if resumed.tag in NOUN_PHRASE_TAGS else list(takewhile(lambda w: w.tag in NOUN_PHRASE_TAGS, first))
    return [replace(action, rest=first), replace(action, rest=shared + action.rest[cut:], guessed=True)]
