"""Everything that the rules find out about a text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rewriter.engine import english
from rewriter.engine.rules.actions import Action, find_actions
from rewriter.engine.rules.clauses import Clause
from rewriter.engine.rules.commands import command_clauses
from rewriter.engine.rules.names import mark_names
from rewriter.engine.rules.splitting import split_clauses
from rewriter.engine.rules.tagging import correct_tags
from rewriter.engine.rules.words import TaggedWord, sentences_of, tidy


@dataclass
class Analysis:
    words: list[TaggedWord] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)


def analyse(texts: Iterable[str]) -> Iterator[Analysis]:
    return (analyse_sentences(sentences_of(doc)) for doc in english.parse(map(tidy, texts)))


def analyse_sentences(sentences: Iterable[list[TaggedWord]]) -> Analysis:
    analysis = Analysis()
    for words in sentences:
        mark_names(words)
        clauses = command_clauses(words)
        if not clauses:
            correct_tags(words)
            clauses = split_clauses(words)
        analysis.words += words
        analysis.clauses += clauses
        analysis.actions += find_actions(clauses)
    return analysis
