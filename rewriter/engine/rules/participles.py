"""Decide whether a participle names an action of its own, and whose."""

from collections.abc import Sequence

from rewriter.engine.rules import lexicon
from rewriter.engine.rules.clauses import Clause, Clauses
from rewriter.engine.rules.people import head_of, is_human, names_person
from rewriter.engine.rules.subjects import link_before, link_start
from rewriter.engine.rules.verbs import Form, VerbGroup
from rewriter.engine.rules.words import NOUN_PHRASE_TAGS, TaggedWord, at


def place_past_participle(clauses: Clauses, group: VerbGroup) -> None:
    words, before = clauses.words, at(clauses.words, group.start - 1)
    if group.verb.tag == "VBG" or (group.verb.lower in lexicon.POSTURES and (names_person(before) or not group.start)):
        place_participle(clauses, group)
    elif not clauses.found:
        return
    elif group.verb.lemma in ("follow", "intersperse") and at(words, group.main + 1).lower in ("by", "with"):
        if at(words, group.main + 2).tag == "VBG" and is_human(clauses.current.subject):
            # "followed by climbing down" is the same person's next action.
            clauses.open_shared(group)
        elif any(w.lemma in lexicon.FOOTAGE or w.tag == "VBG" or names_person(w) for w in words[group.main :]):
            clauses.open((), group, group.start)
    elif before.lower in ("and", "then", ","):
        if clauses.current.group.is_passive or group.verb.lower in lexicon.POSTURES:
            clauses.open_shared(group)
        elif clauses.current.verb.tag == "VBD" or at(words, group.main + 1).tag in ("DT", "PRP", "PRP$"):
            group.form = Form.FINITE
            clauses.open_shared(group)


def place_participle(clauses: Clauses, group: VerbGroup) -> None:
    words, before = clauses.words, at(clauses.words, group.start - 1)
    linked = link_start(words, group.start) < group.start or words[group.start].lower == "then"
    if not clauses.found:
        if group.verb.lemma not in lexicon.ATTIRE and (linked or before.tag not in ("IN", "TO")):
            clauses.open_first(group, link_start(words, group.start), inside_subject=True)
            if linked and not any(word.tag == "DT" or names_person(word) for word in clauses.current.subject):
                # "Pale and trembling": the subject is still to come.
                clauses.current.subject = ()
    elif linked or (before.lower == "by" and at(words, group.start - 2).lower == "followed"):
        _place_linked(clauses, group)
    elif group.verb.lemma in lexicon.ATTIRE:
        _place_attire(clauses, group)
    elif not _is_gerund(clauses.current, group, before):
        _place_after_noun(clauses, group)


def _is_gerund(current: Clause, group: VerbGroup, before: TaggedWord) -> bool:
    """As in "by jumping", "starts jumping" and "takes turns jumping"."""
    last = current.last_group
    if last.main == group.start - 1:
        return last.verb.lemma in lexicon.TAKE_GERUND
    if before.lower in ("turns", "turn", "up") and last.verb.lemma in ("take", "end", "finish"):
        return last.main >= group.start - 3
    return before.tag in ("IN", "TO") and before.dep != "prt" and before.lower not in lexicon.PARTICLES


def _place_attire(clauses: Clauses, group: VerbGroup) -> None:
    """Clothes stay with the person they follow. After anything else they make a clause, which is dropped later."""
    current, gap = clauses.current, clauses.gap(group.start)
    describes_subject = current.inside_subject or current.is_frame or current.verb.lemma == "be"
    if not describes_subject and not gap.people() and not gap.after_connector(group):
        clauses.open_shared(group)


def _place_linked(clauses: Clauses, group: VerbGroup) -> None:
    """A participle right after a connector: "while smiling", ", holding a cup"."""
    words, current = clauses.words, clauses.current
    gap, link = clauses.gap(link_start(words, group.start)), link_before(words, group.start)
    if link == [","]:
        if (start := gap.after_connector(group)) and gap.names_people_from(start):
            clauses.open_own(group, start, gap.end).inside_subject = True
        elif current.is_frame and (start := gap.last_person()):
            clauses.open_own(group, start, gap.end)
        elif group.verb.lower in ("facing", "using", "wearing") or group.verb.lower not in lexicon.LINKING_PARTICIPLES:
            clauses.open_shared(group)
        return
    last = current.last_group
    # "by running and jumping"
    pairs_with_gerund = current.embedded and last.main + 1 == gap.end and at(words, last.start - 1).tag == "IN"
    if not (pairs_with_gerund and link == ["and"]):
        clauses.open_shared(group)


def _place_after_noun(clauses: Clauses, group: VerbGroup) -> None:
    words, current, gap = clauses.words, clauses.current, clauses.gap(group.start)
    start = gap.after_connector(group)
    if start and current.is_frame and words[start - 1].lower == "and" and names_person(words[start - 2]):
        # "We see a man and a woman dancing"
        start = clauses.gap(start - 1).last_person() or start
    if start and _is_own_subject(words[start : group.start], link_before(words, start)):
        clauses.open_own(group, start, group.start).inside_subject = True
    elif not current.is_frame:
        _place_after_object(clauses, group)
    elif start := gap.person_on_screen():
        clauses.open_own(group, start, group.start).inside_subject = current.group.form is Form.PAST_PARTICIPLE
    elif not current.subject or is_human(current.subject):
        clauses.open((), group, group.start)


def _is_own_subject(phrase: Sequence[TaggedWord], link: Sequence[str]) -> bool:
    """Whether the noun after a connector is the participle's subject, and not one more object."""
    lemma = head_of(phrase).lemma
    if is_human(phrase) and lemma not in lexicon.BODY_PARTS:
        return True
    is_absolute = link == [","] and phrase[0].tag == "PRP$"
    return is_absolute or "while" in link or lemma in lexicon.FOOTAGE or lemma in lexicon.ANIMALS


def _place_after_object(clauses: Clauses, group: VerbGroup) -> None:
    """Tell "pushes a cart smiling", the subject's action, from "talks to a girl sitting there", the object's."""
    words, lemma, gap = clauses.words, clauses.current.verb.lemma, clauses.gap(group.start)
    if any(word.tag == "EX" for word in words[clauses.current.group.main : group.start]) and not gap.people():
        # "turns to a sink where there are pans soaking"
        return
    if group.verb.lower in lexicon.LINKING_PARTICIPLES and lemma != "be" and lemma not in lexicon.POSTURE_VERBS:
        return
    start = gap.last_person()
    if start and _object_acts(words[start - 1], words[start : group.start], group.verb, lemma):
        boundary = start - 1 if words[start - 1].lower == "with" else group.start
        clauses.open(words[start : group.start], group, boundary).guessed = True
    elif lemma == "be" or not _describes_thing(words[gap.floor : group.start], group, at(words, group.main + 1), lemma):
        clauses.open_shared(group).guessed = True


def _object_acts(preposition: TaggedWord, phrase: Sequence[TaggedWord], participle: TaggedWord, main_verb: str) -> bool:
    last = phrase[-1]
    is_same_people = [word.lower for word in phrase[-2:]] in lexicon.RECIPROCALS or last.is_reflexive
    is_setting = preposition.lower in ("in", "around", "through", "for", "before") and last.lemma in lexicon.GROUPS
    if is_same_people or is_setting or head_of(phrase).lemma in lexicon.BODY_PARTS:
        return False
    attached = participle.dep in ("acl", "relcl", "pcomp", "ccomp")
    if len(phrase) == 1 and last.lower in lexicon.NOMINATIVE:
        perceived = main_verb in ("see", "show", "listen", "film", "record") or preposition.lower == "with"
        return perceived and (attached or preposition.lower == "to")
    return attached or names_person(last) or (preposition.lower == "with" and last.lower in lexicon.STAND_INS)


def _describes_thing(before: Sequence[TaggedWord], group: VerbGroup, after: TaggedWord, main_verb: str) -> bool:
    """As in "with music playing", "a rope hanging from a tree" and "keeps the tap running"."""
    if not before or not before[-1].is_noun or group.verb.lemma in lexicon.HUMAN_VERBS:
        return False
    if group.is_passive or group.verb.lemma in lexicon.THING_VERBS:
        return True
    if main_verb in ("keep", "get", "send", "leave") and after.tag not in ("DT", "PRP$"):
        return True
    if after.is_noun and group.verb.dep in ("compound", "amod") and not group.verb.retagged:
        return True
    preposition = next((word.lower for word in reversed(before) if word.tag not in NOUN_PHRASE_TAGS), "")
    return preposition == "with" and after.tag not in NOUN_PHRASE_TAGS
