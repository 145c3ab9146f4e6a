"""The word aligner of Sultan, Bethard and Sumner (2014), "Back to basics for monolingual alignment".

Two words are linked when they are similar and so is their context. The stages run from the surest evidence to the
weakest, and each sees only the words that the ones before it left free.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from annotator.text.progress import SILENT, Progress
from rewriter.engine import english

from .paraphrases import Paraphrases
from .words import ParsedSentence, parse_sentences

Pair = tuple[int, int]

# The published values: the similarity of a paraphrase, the weight of a word against its context, and the offsets
# that make a neighbourhood.
PARAPHRASE_SIMILARITY = 0.9
WORD_WEIGHT = 0.9
WINDOW = (-3, -2, -1, 1, 2, 3)
# Aligning is quadratic. Two texts of over 300 words each are no sentences, and are compared as bags of lemmas.
MAX_COMPARISONS = 300 * 300


class WordAligner:
    """The state of aligning one pair of sentences."""

    def __init__(self, source: ParsedSentence, target: ParsedSentence, paraphrases: Paraphrases | None = None) -> None:
        self.source, self.target = source, target
        self.similar = _similar_words(source, target, paraphrases)
        self.links: set[Pair] = set()
        self.linked_source: set[int] = set()
        self.linked_target: set[int] = set()

    def align(self) -> set[Pair]:
        self.link_identical_sequences()
        self.link_named_entities()
        self.link_content_by_dependencies()
        self.link_content_by_neighbours()
        self.link_stop_words()
        self.link_unrivalled_stop_words()
        return self.links

    def link_identical_sequences(self) -> None:
        """Runs of two or more equal words with a content word among them, longest first."""
        source, target = self.source.words, self.target.words
        equal = {(i, j) for i, j in self.similar if source[i].text == target[j].text}
        runs = []
        for i, j in sorted(equal):
            if (i - 1, j - 1) not in equal:
                run = [(i, j)]
                while (following := (i + len(run), j + len(run))) in equal:
                    run.append(following)
                runs.append(run)
        for run in sorted(runs, key=len, reverse=True):
            free = [pair for pair in run if self._is_free(pair)]
            if len(free) > 1 and any(source[i].is_content for i, _ in free):
                for pair in free:
                    self._link(pair)

    def link_named_entities(self) -> None:
        """Shared parts of names, an acronym with its expansion, and a short mention with the whole of a full one."""
        for first, second in product(self.source.entities, self.target.entities):
            one, other = [self.source.words[i].text for i in first], [self.target.words[j].text for j in second]
            pairs = list(product(first, second))
            if _is_acronym(one, other) or _is_acronym(other, one):
                if all(map(self._is_free, pairs)):
                    for pair in pairs:
                        self._link(pair)
                continue
            for pair in pairs:
                if self.similar.get(pair) == 1 and self._is_free(pair) and self.source.words[pair[0]].is_content:
                    self._link(pair)
            if min(len(first), len(second)) == 1 and not self.links.isdisjoint(pairs):
                for i, j in pairs:
                    if (i not in self.linked_source or j not in self.linked_target) and self._are_content((i, j)):
                        self._link((i, j))

    def link_content_by_dependencies(self) -> None:
        """Words that stand in equivalent relations to similar words. Those words are linked along with them."""
        evidence = {pair: self._related(pair) for pair in self._free_pairs(content=True)}
        context = {pair: sum(map(self.similar.__getitem__, related)) for pair, related in evidence.items() if related}
        for pair in self._link_best(context):
            for related in sorted(evidence[pair]):
                if self._is_free(related):
                    self._link(related)

    def link_content_by_neighbours(self) -> None:
        """The remaining similar content words. Similar words nearby decide between rivals."""
        content = {pair: score for pair, score in self.similar.items() if self._are_content(pair)}
        context = {
            (i, j): sum(content.get((i + across, j + along), 0.0) for across, along in product(WINDOW, WINDOW))
            for i, j in self._free_pairs(content=True)
        }
        self._link_best(context)

    def link_stop_words(self) -> None:
        """Stop words and punctuation need a link beside them or at the other end of the same dependency."""
        # The ends of the sentences count as linked, so that final punctuation needs no other support.
        ends = {(-1, -1), (len(self.source.words), len(self.target.words))}
        while True:
            context = {}
            for i, j in self._free_pairs(content=False):
                source, target = self.source.words[i], self.target.words[j]
                support = sum(pair in self.links or pair in ends for pair in ((i - 1, j - 1), (i + 1, j + 1)))
                if not source.is_punctuation:
                    support += sum(pair in self.links for pair in _in_same_role(source.arcs, target.arcs))
                if support:
                    context[i, j] = float(support)
            if not self._link_best(context):
                return

    def link_unrivalled_stop_words(self) -> None:
        """Our addition, from the Edinburgh training file: a stop word left once on each side needs no context."""
        pairs = [pair for pair in self._free_pairs(content=False) if self.similar[pair] == 1]
        sources, targets = Counter(i for i, _ in pairs), Counter(j for _, j in pairs)
        for i, j in pairs:
            if sources[i] == targets[j] == 1 and not self.source.words[i].is_punctuation:
                self._link((i, j))

    def _related(self, pair: Pair) -> set[Pair]:
        roles = self.source.words[pair[0]].roles, self.target.words[pair[1]].roles
        return {other for other in _in_same_role(*roles) if other in self.similar and self._are_content(other)}

    def _link_best(self, context: dict[Pair, float]) -> list[Pair]:
        """Link pairs from the best score down. Among equals, the words at the most similar positions go first."""

        def rank(pair: Pair) -> tuple[float, float]:
            score = WORD_WEIGHT * self.similar[pair] + (1 - WORD_WEIGHT) * context[pair]
            return -score, abs(pair[0] / len(self.source.words) - pair[1] / len(self.target.words))

        linked = []
        for pair in sorted(context, key=rank):
            if self._is_free(pair):
                self._link(pair)
                linked.append(pair)
        return linked

    def _free_pairs(self, content: bool) -> list[Pair]:
        return [pair for pair in self.similar if self._is_free(pair) and self._are_content(pair) == content]

    def _are_content(self, pair: Pair) -> bool:
        return self.source.words[pair[0]].is_content and self.target.words[pair[1]].is_content

    def _is_free(self, pair: Pair) -> bool:
        return pair[0] not in self.linked_source and pair[1] not in self.linked_target

    def _link(self, pair: Pair) -> None:
        self.links.add(pair)
        self.linked_source.add(pair[0])
        self.linked_target.add(pair[1])


def aligned_share(source: ParsedSentence, target: ParsedSentence, links: set[Pair]) -> float:
    """The share of both sentences' content words that have a link; of all their words, if neither has content."""
    sides = source.content, target.content
    if not any(sides):
        sides = list(range(len(source.words))), list(range(len(target.words)))
    aligned = len({i for i, _ in links}.intersection(sides[0])) + len({j for _, j in links}.intersection(sides[1]))
    return aligned / (len(sides[0]) + len(sides[1])) if aligned else 0.0


class Sultan:
    name = "sultan"

    def __init__(self, paraphrases: Paraphrases | None = None) -> None:
        english.require()
        self.paraphrases = paraphrases

    @property
    def resources(self) -> dict[str, str | None]:
        return {
            "parser": f"{english.pipeline_name()} {english.pipeline().meta['version']}",
            "paraphrases": self.paraphrases.label if self.paraphrases else None,
        }

    def similarities(self, pairs: Sequence[tuple[str, str]], progress: Progress = SILENT) -> list[float]:
        parsed = parse_sentences((text for pair in pairs for text in pair), progress)
        return [self.share(parsed[reference], parsed[candidate]) for reference, candidate in pairs]

    def share(self, source: ParsedSentence, target: ParsedSentence) -> float:
        if len(source.words) * len(target.words) > MAX_COMPARISONS:
            first, second = (Counter(word.lemma for word in side.words) for side in (source, target))
            return 2 * (first & second).total() / (first + second).total()
        return aligned_share(source, target, WordAligner(source, target, self.paraphrases).align())


def _similar_words(
    source: ParsedSentence, target: ParsedSentence, paraphrases: Paraphrases | None
) -> dict[Pair, float]:
    similar = {}
    for i, word in enumerate(source.words):
        others = paraphrases.of(word.text) if paraphrases else ()
        for j, other in enumerate(target.words):
            if word.text == other.text or word.lemma == other.lemma:
                similar[i, j] = 1.0
            elif other.text in others and word.is_content == other.is_content:
                similar[i, j] = PARAPHRASE_SIMILARITY
    return similar


def _in_same_role(
    first: dict[tuple[str, bool], list[int]], second: dict[tuple[str, bool], list[int]]
) -> Iterator[Pair]:
    for role in first.keys() & second.keys():
        yield from product(first[role], second[role])


def _is_acronym(short: list[str], long: list[str]) -> bool:
    initials = "".join(word[0] for word in long if word not in ("the", "of", "and", "for"))
    return len(short) == 1 and len(initials) > 1 and short[0].replace(".", "") == initials
