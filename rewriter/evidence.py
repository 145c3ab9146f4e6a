"""A suggestion's evidence: caption, reference and rewrite side by side, and where each word came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from annotator.labelling.settled import settled_descriptions
from annotator.pages.panels import Panel
from annotator.runs.models import Suggestion
from rewriter.engine.captions import MAX_CHARACTERS
from rewriter.engine.evaluation import Alignment
from rewriter.engine.interface import WordSource
from rewriter.engine.links import link_words
from rewriter.scoring import default_measure


@dataclass
class Piece:
    """A stretch of text. Words that are linked have the same `source`: where the word starts in the caption."""

    text: str
    kind: str = ""
    source: int | None = None
    weight: float | None = None

    @property
    def shade(self) -> int:
        return round(4 * (self.weight or 0))


@dataclass
class Row:
    """Sentences of the two sides that are linked to one another, or one that has no partner."""

    references: list[dict[str, Any]] = field(default_factory=list)
    rewrites: list[dict[str, Any]] = field(default_factory=list)
    similarity: float | None = None
    """That of the weakest link."""


def explain(suggestion: Suggestion) -> Panel:
    caption, sentences, evidence = suggestion.text, suggestion.description or [], suggestion.evidence
    attention = [WordSource(*source) for source in evidence.get("attention", ())]
    sources = attention or link_words(caption[:MAX_CHARACTERS], sentences)
    rewrites = [
        {
            "pieces": _sentence_pieces(sentence, [one for one in sources if one.sentence == number], bool(attention)),
            "findings": [found["message"] for found in evidence.get("findings", ()) if found["sentence"] == number],
        }
        for number, sentence in enumerate(sentences)
    ]
    used = {(source.caption_span[0], source.caption_span[1]) for source in sources if source.caption_span}
    context = {
        "caption": _pieces(caption, ((span, Piece("", "copied", span[0])) for span in sorted(used))),
        "rows": [Row(rewrites=[rewrite]) for rewrite in rewrites],
        "is_none": not sentences,
        "has_attention": bool(attention),
        "notes": evidence.get("notes", ()),
        "trained_on": evidence.get("trained_on", False),
        "by_rules": evidence.get("by_rules", False),
        "alignment": None,
    }
    reference = settled_descriptions(suggestion.run.project).filter(cue=suggestion.first_cue_id).first()
    if reference:
        measure = default_measure()
        alignment = measure.align(reference.sentences, sentences)
        rows = _linked_rows(alignment, reference.sentences, rewrites)
        context |= {"alignment": alignment, "aligner": measure.aligner, "rows": rows}
    return Panel("rewriter/evidence.html", context)


def _sentence_pieces(sentence: str, sources: Sequence[WordSource], weighted: bool) -> list[Piece]:
    def word(source: WordSource) -> Piece:
        if source.caption_span is None:
            return Piece("", "written")
        return Piece("", "copied", source.caption_span[0], source.weight if weighted else None)

    return _pieces(sentence, ((source.span, word(source)) for source in sources))


def _pieces(text: str, words: Iterable[tuple[Sequence[int], Piece]]) -> list[Piece]:
    """Cut a text into its marked words, which come in order, and what lies between them."""
    pieces, position = [], 0
    for (start, end), piece in words:
        if start >= position:
            piece.text = text[start:end]
            pieces += [Piece(text[position:start]), piece]
            position = end
    return [*pieces, Piece(text[position:])]


def _linked_rows(alignment: Alignment, references: Sequence[str], rewrites: Sequence[dict[str, Any]]) -> list[Row]:
    """One row for each group of sentences that links connect. A reference is (0, n) and a rewrite (1, n)."""
    groups = [{(0, n)} for n in range(len(references))] + [{(1, n)} for n in range(len(rewrites))]
    for link in alignment.links:
        ends = {(0, link.reference), (1, link.candidate)}
        joined = set().union(*(group for group in groups if group & ends))
        groups = [group for group in groups if not group & ends] + [joined]
    # In the rewrite's order, with a missed reference where its own number puts it.
    groups.sort(key=lambda group: min((-side, number) for side, number in group)[::-1])
    return [
        Row(
            [{"text": references[n], "missed": n in alignment.missed} for side, n in sorted(group) if side == 0],
            [rewrites[n] | {"surplus": n in alignment.surplus} for side, n in sorted(group) if side == 1],
            min((link.score for link in alignment.links if (0, link.reference) in group), default=None),
        )
        for group in groups
    ]
