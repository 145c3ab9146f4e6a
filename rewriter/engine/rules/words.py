"""A parsed sentence as a list of words whose tags can be corrected."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING

from rewriter.engine import english
from rewriter.engine.rules import lexicon

if TYPE_CHECKING:
    from spacy.tokens import Doc

QUOTED = "NNQ"
"""The tag of every word between quotation marks: a title or a sign, which is never split."""
NAME = "NNPER"
"""The tag of each word of a person's name."""
ACTIVITY_WORD = "ACT"
"""The tag of "belly" in "is belly dancing"."""
OBJECT_TAGS = frozenset({"DT", "PRP", "PRP$", "RP"})
"""After a verb these are common, and after a noun rare."""
FINITE_TAGS = frozenset({"VBZ", "VBP", "VBD", "MD"})
NOUN_PHRASE_TAGS = frozenset(
    {"DT", "PDT", "PRP", "PRP$", "CD", "JJ", "JJR", "JJS", "NN", "NNS", "NNP", "NNPS", NAME, QUOTED}
)

SPEAKER_LABEL = re.compile(r"^(?:[A-Z][\w.'-]* ?){1,2}: (?<![Tt]ext: )(?<![Tt]itle: )(?=[A-Z])")
SCREEN_TEXT = re.compile(r"(?:(?<=\breads)|(?<=\bappears)|(?<=\bappear)|(?<=^Text)|(?<=^Title))(?::|,(?= [A-Z])) [^.]*")


@dataclass
class TaggedWord:
    """One token. `tag` is a Penn Treebank tag; `dep`, `head` and `left_edge` come from the dependency parse."""

    text: str
    tag: str
    lemma: str = ""
    space: str = " "
    dep: str = ""
    head: int = -1
    left_edge: int = -1
    index: int = -1
    retagged: bool = False

    def joins(self, following: "TaggedWord") -> bool:
        """Whether the caption has `following` right after this word, with no space."""
        return not self.space and following.index == self.index + 1

    @property
    def lower(self) -> str:
        return self.text.lower()

    @property
    def as_verb(self) -> str:
        """The lemma that the word has if it is a verb, whatever its tag."""
        return lemma_as(self.lower, "VERB") or (self.lower if self.lower in lexicon.HANDLING_VERBS else "")

    @property
    def is_reflexive(self) -> bool:
        return self.lower.endswith(("self", "selves"))

    @property
    def is_verb(self) -> bool:
        return self.tag.startswith("VB") or self.tag == "MD"

    @property
    def is_noun(self) -> bool:
        return self.tag.startswith("NN")

    @property
    def is_adverb(self) -> bool:
        return self.tag.startswith("RB")

    @property
    def is_connector(self) -> bool:
        return self.lower in lexicon.CONNECTORS and not self.is_noun


NOTHING = TaggedWord("", "")


def at(words: Sequence[TaggedWord], index: int) -> TaggedWord:
    """The word at `index`, or an empty one beyond either end."""
    return words[index] if 0 <= index < len(words) else NOTHING


def skip_adverbs_back(words: Sequence[TaggedWord], index: int) -> int:
    """Where the adverbs that lead up to the verb at `index` start."""
    while index > 0 and precedes_verb(words, index - 1):
        index -= 1
    return index


def precedes_verb(words: Sequence[TaggedWord], index: int) -> bool:
    """Whether a word is an adverb of the kind that stands before its verb."""
    word, before = words[index], at(words, index - 1)
    if word.lower in ("then", "again"):
        helped = before.lemma == "be" or before.lower in lexicon.VIEWING
        return helped or before.is_connector or not clause_has_verb(words, index)
    if word.lower in lexicon.SEQUENCE_WORDS:
        return word.is_adverb or (at(words, index + 1).is_verb and before.tag != "DT")
    is_manner = word.lower.endswith("ly") or word.lower in ("still", "just", "even", "not", "n't", "never", "almost")
    return word.tag == ACTIVITY_WORD or (word.is_adverb and is_manner)


def clause_has_verb(words: Sequence[TaggedWord], index: int) -> bool:
    """Whether a verb stands between the last connector and `index`."""
    clause = takewhile(lambda word: not word.is_connector, reversed(words[:index]))
    return any(word.is_verb and word.lemma not in lexicon.ATTIRE for word in clause)


def tidy(caption: str) -> str:
    """Mend the spacing and the typos that would mislead the parser, and drop speakers' labels and text on screen."""
    text = re.sub(r"(?<=[^\W\d])([,;])(?=[^\W\d])", r"\1 ", " ".join(caption.split())).replace("’", "'")
    text = SCREEN_TEXT.sub("", SPEAKER_LABEL.sub("", text))
    for typo, mended in lexicon.TYPOS.items():
        text = re.sub(typo, mended, text, flags=re.IGNORECASE)
    return text


def sentences_of(doc: "Doc") -> list[list[TaggedWord]]:
    """Part a parse at its full stops. The parser's own sentence boundaries fall inside run-on captions."""
    sentences: list[list[TaggedWord]] = [[]]
    offset = 0
    quoted = False
    balanced = sum(token.text in '"“”' for token in doc) % 2 == 0
    for token in doc:
        quoted ^= token.text in '"“”' and balanced
        if (token.tag_ == "." and not quoted) or (token.i == 0 and token.text == '"' and not balanced):
            sentences.append([])
            offset = token.i + 1
        else:
            tag = QUOTED if quoted else token.tag_
            places = (token.head.i - offset, token.left_edge.i - offset, token.i - offset)
            sentences[-1].append(
                TaggedWord(token.text, tag, token.lemma_.lower(), token.whitespace_, token.dep_, *places)
            )
    return [words for words in sentences if words]


@lru_cache(maxsize=50_000)
def lemma_as(word: str, part_of_speech: str) -> str:
    """The dictionary's lemma for a lower-case word as a "VERB", "NOUN" or "ADJ"; empty if it cannot be one."""
    return english.dictionary().getAllLemmas(word, part_of_speech).get(part_of_speech, ("",))[0]


def is_known(word: str) -> bool:
    """Whether the dictionary has a lower-case word."""
    return any(lemma_as(word, part_of_speech) for part_of_speech in ("NOUN", "VERB", "ADJ", "ADV"))


@lru_cache(maxsize=50_000)
def inflect(lemma: str, tag: str) -> str:
    """A verb in the form that `tag` names."""
    if tag in ("VB", "VBP"):
        return lemma
    tables = english.dictionary()
    forms = tables.getAllInflections(lemma, "VERB").get(tag) or tables.getAllInflectionsOOV(lemma, "VERB").get(tag)
    return forms[0] if forms else lemma
