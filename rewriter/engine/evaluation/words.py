"""Sentences as Sultan's aligner sees them: words with a lemma, a named entity and a dependency context."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from annotator.text.progress import SILENT, Progress
from rewriter.engine import english

STOP_WORDS = frozenset(
    """
    a an the this that these those some any each all both other such same own few more most no nor not n't only
    i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers herself
    it its itself they them their theirs themselves who whom which what when where why how
    am is are was were be been being have has had having do does did doing can will should 's 're 've 'd 'll 'm
    and but or if because as while until than so then once too very just now here there again further
    of at by for with about against between into through during before after above below to from up down in out
    on off over under
    """.split()  # noqa: SIM905
)
NAMES = frozenset({"PERSON", "ORG", "GPE", "LOC", "FAC"})

# Table 1 of Sultan, Bethard and Sumner (2014) in spaCy's labels, with prepositions folded into the arc. Arcs that
# express the same relation share a role. A role that starts with "-" runs from the dependent to the head:
# "the wall that she paints" relates paint and wall as "she paints the wall" does.
ROLES = {
    "nsubj": ("agent", "-quality"),
    "agent_by": ("agent",),
    "dobj": ("patient",),
    "nsubjpass": ("patient",),
    "ccomp": ("patient", "-parataxis"),
    "acl": ("-patient", "-agent"),
    "relcl": ("-patient", "-agent", "quality"),
    "amod": ("quality",),
    "xcomp": ("purpose",),
    "advcl": ("purpose",),
    "dative": ("recipient",),
    "dative_to": ("recipient",),
    "prep_to": ("recipient",),
    "npadvmod": ("setting",),
    "prep_on": ("setting",),
    "prep_in": ("setting", "modifier"),
    "prep_at": ("setting", "modifier"),
    "prep_of": ("modifier",),
    "prep_for": ("modifier",),
    "poss": ("modifier",),
    "compound": ("modifier",),
    "conj": ("conj", "-conj"),
}


@dataclass(slots=True)
class ParsedWord:
    text: str
    lemma: str
    is_punctuation: bool
    is_content: bool
    # The parser's own arcs, and those of `ROLES`: {(label, whether this word is the head): positions}.
    arcs: dict[tuple[str, bool], list[int]] = field(default_factory=lambda: defaultdict(list))
    roles: dict[tuple[str, bool], list[int]] = field(default_factory=lambda: defaultdict(list))


@dataclass(slots=True)
class ParsedSentence:
    words: list[ParsedWord]
    entities: list[range]

    @property
    def content(self) -> list[int]:
        return [position for position, word in enumerate(self.words) if word.is_content]


def parse_sentences(texts: Iterable[str], progress: Progress = SILENT) -> dict[str, ParsedSentence]:
    """Parse each distinct text. The costly search for names runs only where a capital letter suggests one."""
    distinct = dict.fromkeys(texts)
    parsed: dict[str, ParsedSentence] = {}
    for entities in (False, True):
        group = [text for text in distinct if (text[1:] != text[1:].lower()) == entities]
        tidy = (" ".join(text.replace("’", "'").split()) for text in group)
        for text, doc in zip(group, english.parse(tidy, entities=entities), strict=True):
            parsed[text] = from_doc(doc)
            progress.step(len(parsed), len(distinct))
    return parsed


def from_doc(doc: Any) -> ParsedSentence:
    words = []
    for token in doc:
        text = token.lower_
        is_punctuation = not any(character.isalnum() for character in text)
        words.append(
            ParsedWord(text, token.lemma_.lower(), is_punctuation, not is_punctuation and text not in STOP_WORDS)
        )
    for token in doc:
        head, label = token.head, token.dep_
        if head.i == token.i:
            continue
        words[head.i].arcs[label, True].append(token.i)
        words[token.i].arcs[label, False].append(head.i)
        if label == "pobj":
            head, label = head.head, f"{head.dep_}_{head.lower_}"
        elif label == "acomp":
            # In "the wall is white" the adjective belongs to the subject, as in "the white wall".
            head, label = next((child for child in head.children if child.dep_ == "nsubj"), head), "amod"
        for role in ROLES.get(label, (label,)):
            forwards = not role.startswith("-")
            words[head.i].roles[role.lstrip("-"), forwards].append(token.i)
            words[token.i].roles[role.lstrip("-"), not forwards].append(head.i)
    return ParsedSentence(words, [range(entity.start, entity.end) for entity in doc.ents if entity.label_ in NAMES])
