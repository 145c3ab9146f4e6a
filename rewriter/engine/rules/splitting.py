"""Split a sentence into clauses, each with its subject.

Captions branch to the right: a subject, then one action after another. So the splitter walks the verb groups from
left to right and decides for each whether it opens a clause, and whose. It consults the dependency arcs where the
order of words leaves a choice. It does not simply follow them, since one wrong arc would spoil every clause.
"""

from collections.abc import Sequence

from rewriter.engine.rules import lexicon
from rewriter.engine.rules.clauses import Clause, Clauses
from rewriter.engine.rules.participles import place_participle, place_past_participle
from rewriter.engine.rules.people import is_human, is_plural, names_person
from rewriter.engine.rules.subjects import link_start, starts_phrase
from rewriter.engine.rules.verbs import Form, VerbGroup, verb_groups
from rewriter.engine.rules.words import TaggedWord, at, inflect


def split_clauses(words: Sequence[TaggedWord]) -> list[Clause]:
    clauses = Clauses(words)
    for group in verb_groups(words):
        count = len(clauses.found)
        if group.form is Form.FINITE:
            _place_finite(clauses, group)
        elif group.form is Form.PARTICIPLE:
            place_participle(clauses, group)
        elif group.form is Form.PAST_PARTICIPLE:
            place_past_participle(clauses, group)
        if count and len(clauses.found) == count and not group.describes_noun:
            clauses.current.embedded.append(group)
    clauses.drop_verbless_tails()
    return clauses.found


def _place_finite(clauses: Clauses, group: VerbGroup) -> None:
    words, before = clauses.words, at(clauses.words, group.start - 1)
    if before.lower in ("who", "that", "which") and at(words, group.start - 2).lower not in ("", "and", "after"):
        _place_relative(clauses, group)
    elif not clauses.found:
        clauses.open_first(group, link_start(words, group.start))
    elif link_start(words, group.start) < group.start or words[group.start].lower == "then":
        _place_coordinated(clauses, group)
    else:
        _place_after_subject(clauses, group)


def _place_coordinated(clauses: Clauses, group: VerbGroup) -> None:
    """A verb right after a connector: "and leaves"."""
    gap = clauses.gap(link_start(clauses.words, group.start))
    start = gap.after_connector(group)
    if start and clauses.words[group.start - 1].text == "," and gap.names_people_from(start):
        clauses.open_own(group, start, gap.end)
    elif clauses.current.group.is_passive and _may_be_passive(clauses.words, group):
        group.form = Form.PAST_PARTICIPLE
        clauses.open_shared(group)
    elif not _continues_infinitive(clauses.current, group):
        clauses.open_shared(group)


def _may_be_passive(words: Sequence[TaggedWord], group: VerbGroup) -> bool:
    """As "moved" is in "is lifted and moved"."""
    verb, has_object = group.verb, at(words, group.main + 1).tag in ("DT", "PRP", "PRP$")
    return verb.tag == "VBD" and verb.lower == inflect(verb.lemma, "VBN") and not group.auxiliaries and not has_object


def _continues_infinitive(current: Clause, group: VerbGroup) -> bool:
    """As "serve" does in "shows how to cut and serve it"."""
    last, verb = current.last_group, group.verb
    if last.form is not Form.INFINITIVE or group.auxiliaries or verb.lemma in ("be", "have", "lead", "end"):
        return False
    if verb.lower != verb.lemma or (current.verb.lemma in lexicon.PHASES and last.start <= current.group.main + 2):
        return False
    return not is_plural(current.subject) or current.verb.tag == "VBG" or last.main + 2 == group.first


def _place_after_subject(clauses: Clauses, group: VerbGroup) -> None:
    """A verb after a noun phrase, which may be its subject, or only the end of an earlier one."""
    words, current, gap = clauses.words, clauses.current, clauses.gap(group.start)
    start = gap.after_connector(group)
    embedded = any(_embeds(words, index) for index in range(start or gap.floor, group.start))
    if start is None and current.group.form is Form.PARTICIPLE and group.verb.lower in lexicon.VIEWING:
        # "Clips of a man bowling are shown": the verb is that of the clips.
        clauses.open((), group, group.start)
    elif start and not embedded and not _completes_action(words, start, group):
        clauses.open_own(group, start, group.start)
    elif current.inside_subject and current.subject and not embedded:
        clauses.open_shared(group)
    elif start is None:
        _place_unlinked(clauses, group, embedded)


def _embeds(words: Sequence[TaggedWord], index: int) -> bool:
    word = words[index]
    return word.lower in lexicon.EMBEDDERS and word.tag != "DT" and at(words, index - 1).lemma != "dress"


def _completes_action(words: Sequence[TaggedWord], start: int, group: VerbGroup) -> bool:
    """Clauses such as "until it is dry" and "as hard as he can" belong to the action before them."""
    link = words[start - 1].lower
    if link == "as":
        return at(words, start - 3).lower == "as" and at(words, start - 2).lower != "well"
    acts = group.acts and is_human(words[start : group.start]) and words[group.first].tag not in ("MD", "VBD")
    return link in ("until", "till", "where") and not acts


def _place_unlinked(clauses: Clauses, group: VerbGroup, embedded: bool) -> None:
    """A verb with no connector since the last one: "we see a man jump", "when it is done he leaves"."""
    words, current, gap = clauses.words, clauses.current, clauses.gap(group.start)
    pronoun = group.start - 1 if at(words, group.start - 1).lower in ("he", "she", "they", "we") else None
    person = next(iter(gap.people()), None)
    is_prelude = len(clauses.found) == 1 and bool(lexicon.TIME_LINKS.intersection(current.link))
    if not embedded and (is_prelude or not any(clause.subject for clause in clauses.found)):
        phrases = [index for index in range(gap.floor, gap.end) if starts_phrase(words, index)]
        if start := pronoun or gap.parsed_subject(group) or max(phrases, default=None):
            clauses.open_own(group, start, group.start).guessed = True
    elif pronoun and not embedded and not current.is_frame and _runs_on(words, group):
        clauses.open_own(group, pronoun, group.start).guessed = True
    elif person is not None:
        presented = current.is_frame or current.verb.lemma == "see"
        opens = words[person - 1].lower in ("how", "that") if embedded else not words[person - 1].is_noun
        if presented and opens:
            clauses.open_own(group, pronoun or person, group.start)
    elif not embedded and not current.is_frame and group.acts:
        verb = words[group.first]
        if verb.tag == "VBZ" and verb.dep in ("ROOT", "conj"):
            clauses.open_shared(group).guessed = True


def _runs_on(words: Sequence[TaggedWord], group: VerbGroup) -> bool:
    """Tell "he runs down a track he jumps a hurdle" from "he shows the hurdle he jumps"."""
    after = at(words, group.main + 1)
    return group.verb.dep != "relcl" and at(words, group.start - 2).is_noun and after.tag in ("DT", "PRP$", "IN", "RP")


def _place_relative(clauses: Clauses, group: VerbGroup) -> None:
    words, pronoun = clauses.words, group.start - 1
    gap = clauses.gap(pronoun - (words[pronoun - 1].text == ","))
    personal = words[pronoun].lower == "who" or names_person(at(words, gap.end - 1))
    if clauses.found and group.verb.lemma == "lead" and at(words, group.main + 1).lower in ("into", "to"):
        clauses.open((), group, pronoun)
    elif not personal or not group.acts:
        return
    elif not clauses.found:
        clauses.open_first(group, gap.end, inside_subject=True)
    elif (start := gap.after_connector(group)) and gap.names_people_from(start):
        clauses.open_own(group, start, gap.end).inside_subject = True
    elif start := gap.last_person():
        clauses.open(words[start : gap.end], group, gap.end)
