"""What people's links already say about any rewrite, so that no pair of sentences is judged twice."""

from collections.abc import Iterable, Sequence
from itertools import product

from .alignment import Alignment

Links = Sequence[Sequence[int]]


class Verdicts:
    """Built from (references, candidates, links), oldest first: the latest word on a pair stands.

    Every pair that was shown together counts as judged, linked or not. Equal sentences agree without being asked.
    """

    def __init__(self, judged: Iterable[tuple[Sequence[str], Sequence[str], Links]]) -> None:
        self._pairs: dict[tuple[str, str], bool] = {}
        # Kept whole too, because a person may link only one copy of a repeated sentence.
        self._captions: dict[tuple[tuple[str, ...], tuple[str, ...]], set[tuple[int, int]]] = {}
        for references, candidates, links in judged:
            self._captions[tuple(references), tuple(candidates)] = {(row, column) for row, column in links}
            linked = {(references[row], candidates[column]) for row, column in links}
            self._pairs.update((pair, pair in linked) for pair in product(references, candidates))

    def known_links(self, references: Sequence[str], candidates: Sequence[str]) -> Links:
        positions = product(range(len(references)), range(len(candidates)))
        pairs = {(row, column): (references[row], candidates[column]) for row, column in positions}
        own = self._captions.get((tuple(references), tuple(candidates)))
        if own is None:
            return [link for link, pair in pairs.items() if self._agree(*pair)]
        # Whether two sentences agree is the latest verdict's to say. This caption's own says which copies are linked.
        linked = {pairs[link] for link in own}
        return [link for link, pair in pairs.items() if self._pairs[pair] and (link in own or pair not in linked)]

    def alignment(self, references: Sequence[str], candidates: Sequence[str]) -> Alignment | None:
        """The manual alignment, or None while an unjudged pair could still give some sentence its first link."""
        found = Alignment.from_links(len(references), len(candidates), self.known_links(references, candidates))
        in_doubt = [(references[row], other) for row in found.missed for other in candidates]
        in_doubt += [(other, candidates[column]) for column in found.surplus for other in references]
        return None if any(self._agree(*pair) is None for pair in in_doubt) else found

    def _agree(self, reference: str, candidate: str) -> bool | None:
        return reference == candidate or self._pairs.get((reference, candidate))
