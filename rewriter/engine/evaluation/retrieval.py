"""Known-item search (section 4 of the paper): each reference is a query for its own item, scored by MRR."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from statistics import fmean
from typing import Protocol

import numpy as np

from annotator.text.messages import InputError
from annotator.text.progress import SILENT, Progress, Stage

from .embeddings import BERT_MODEL, Encoder
from .search_server import TIE, SearchServer

METHODS = ("tfidf", "bert", "bm25")
QUERIES_AT_ONCE = 256
# Unicode's word boundaries as Lucene's standard analyser applies them to English: "man's" and "2.5" are one word.
WORD = re.compile(r"\w+(?:(?:(?<=[^\W\d])['’.:](?=[^\W\d])|(?<=\d)['’.,;](?=\d))\w+)*")


class Searcher(Protocol):
    @property
    def resource(self) -> str:
        """What ran the search."""

    def ranks(self, queries: Sequence[str], documents: Sequence[str], progress: Progress = SILENT) -> list[int]:
        """The rank of document i for query i. Ties count against it, so an empty document comes last."""


class TfIdf:
    resource = "scikit-learn"

    def ranks(self, queries: Sequence[str], documents: Sequence[str], progress: Progress = SILENT) -> list[int]:
        from sklearn.feature_extraction.text import TfidfVectorizer

        vectoriser = TfidfVectorizer()
        if not any(map(vectoriser.build_analyzer(), queries)):
            return [len(documents)] * len(queries)
        # As in the paper, the queries count as documents.
        vectors = vectoriser.fit_transform([*queries, *documents])
        asked, held = vectors[: len(queries)], vectors[len(queries) :].T
        return _own_ranks(lambda block: (asked[block] @ held).toarray(), len(queries), progress)


class BertSearch:
    def __init__(self, model: str = BERT_MODEL) -> None:
        self.encoder = Encoder(model)
        self.resource = model

    def ranks(self, queries: Sequence[str], documents: Sequence[str], progress: Progress = SILENT) -> list[int]:
        vectors = self.encoder.encode([*queries, *documents], progress).astype(float)
        asked, held = vectors[: len(queries)], vectors[len(queries) :].T
        filled = np.array([bool(document) for document in documents])
        return _own_ranks(lambda block: np.where(filled, asked[block] @ held, -2.0), len(queries), SILENT)


class Bm25:
    """Lucene's BM25 with its default parameters, so that it ranks as Elasticsearch and OpenSearch do."""

    resource = "embedded"
    K1, B = 1.2, 0.75

    def ranks(self, queries: Sequence[str], documents: Sequence[str], progress: Progress = SILENT) -> list[int]:
        from sklearn.feature_extraction import DictVectorizer

        asked, held = ([Counter(WORD.findall(text.lower())) for text in texts] for texts in (queries, documents))
        lengths = [words.total() for words in held]
        filled = np.count_nonzero(lengths)
        if not filled:
            return [len(documents)] * len(queries)
        vocabulary = DictVectorizer().fit(held)
        weights, counts = vocabulary.transform(held).tocoo(), vocabulary.transform(asked)
        frequencies = np.bincount(weights.col)
        idf = np.log(1 + (filled - frequencies + 0.5) / (frequencies + 0.5))
        relative = np.array([_stored_length(length) for length in lengths]) * filled / sum(lengths)
        saturation = self.K1 * (1 - self.B + self.B * relative[weights.row])
        weights.data = idf[weights.col] * weights.data / (weights.data + saturation)
        by_word = weights.T.tocsr()
        return _own_ranks(lambda block: (counts[block] @ by_word).toarray(), len(queries), progress)


def make_searcher(method: str, *, bert_model: str = BERT_MODEL, server_url: str = "") -> Searcher:
    """One of `METHODS`. BM25 is embedded unless there is a server's URL."""
    match method:
        case "tfidf":
            return TfIdf()
        case "bert":
            return BertSearch(bert_model)
        case "bm25":
            return SearchServer(server_url) if server_url else Bm25()
    raise InputError("%(name)s must be one of: %(choices)s.", name="method", choices=", ".join(METHODS))


def mean_reciprocal_rank(
    searcher: Searcher,
    references: Sequence[Sequence[str]],
    descriptions: Sequence[Sequence[str]],
    progress: Progress = SILENT,
) -> float:
    """Both are lists of sentences, an item each. An item whose reference is None is neither asked for nor searched."""
    items = [(" ".join(a), " ".join(b)) for a, b in zip(references, descriptions, strict=True) if a]
    if not items:
        raise InputError("Every reference is None, so there is nothing to search for.")
    ranks = searcher.ranks([query for query, _ in items], [document for _, document in items], progress)
    return fmean(1 / rank for rank in ranks)


def search_pools(
    searchers: Mapping[str, Searcher],
    references: Sequence[Sequence[str]],
    pools: Mapping[str, Sequence[Sequence[str]]],
    progress: Progress = SILENT,
) -> dict[str, dict[str, float]]:
    """The MRR by method, then by pool."""
    mrr: dict[str, dict[str, float]] = {method: {} for method in searchers}
    for number, (method, pool) in enumerate(product(searchers, pools)):
        part = Stage(progress, 0, 1).piece(number, len(searchers) * len(pools))
        mrr[method][pool] = mean_reciprocal_rank(searchers[method], references, pools[pool], part)
    return mrr


def _own_ranks(scores_of: Callable[[slice], np.ndarray], count: int, progress: Progress) -> list[int]:
    ranks: list[int] = []
    for start in range(0, count, QUERIES_AT_ONCE):
        progress.step(start, count)
        scores = scores_of(slice(start, start + QUERIES_AT_ONCE))
        own = scores.diagonal(start)[:, None]
        ranks += (scores >= own - TIE * np.abs(own)).sum(axis=1).tolist()
    return ranks


def _stored_length(length: int) -> int:
    """Lucene keeps a document's length in one byte: exactly up to 24, and with four significant bits beyond."""
    spare = max(0, max(0, length - 24).bit_length() - 4)
    return 24 + ((length - 24) >> spare << spare) if spare else length
