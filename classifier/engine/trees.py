"""A segment as the paper's tree: its sentences' dependency trees, with the key term abstracted (section 3.1)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotator.text.messages import InputError
from classifier.engine.bunsetsu import Bunsetsu
from classifier.engine.categories import Category
from classifier.engine.options import FEWEST_OF_EACH
from classifier.engine.parsing import Parse, parse
from classifier.engine.words import PUNCTUATION, normalise

# Private-use characters stand for the labels, so that a caption that says 地名 is not taken for a key term.
KEY = "\ue000"
KEY_IN_COMPOUND = "\ue000〜"  # The key only modifies a longer noun, as 日本 does in 日本画家.
PARAPHRASE = "\ue001"
NUMBER = "\ue002"
NAME = "\ue003"  # Any name but the key.


@dataclass(frozen=True)
class Example:
    """A segment to classify. `label` is True for a positive, and folds keep a `programme` together."""

    sentences: Sequence[str]
    key: str
    label: bool | None = None
    programme: str | None = None
    id: str = ""

    def __post_init__(self) -> None:
        # Either slip would go unnoticed: a text is a sequence of letters, and "negative" is true.
        if isinstance(self.sentences, str):
            raise TypeError("sentences must be a list of texts, not one text")
        if self.label not in (True, False, None):
            raise TypeError(f"label must be True, False or None, not {self.label!r}")


def check_enough(examples: Sequence[Example], file: str = "") -> None:
    if any(example.label is None for example in examples):
        raise ValueError("every example to train on needs a label")
    positives = sum(bool(example.label) for example in examples)
    missing = [max(0, FEWEST_OF_EACH - count) for count in (positives, len(examples) - positives)]
    if any(missing):
        raise InputError(
            "Training needs %(fewest)s segments of each kind: add %(positives)s more positive and %(negatives)s more "
            "negative.",
            fewest=FEWEST_OF_EACH,
            positives=missing[0],
            negatives=missing[1],
            file=file,
        )


class Node(NamedTuple):
    head: str
    functions: tuple[str, ...]
    parent: int  # To the right, or -1 at the root.
    start: int
    end: int
    bunsetsu: Bunsetsu


@dataclass(slots=True, eq=False)
class SentenceTree:
    parse: Parse
    nodes: list[Node]
    keys: dict[int, int]  # For each node that holds the key term, the offset at which the term starts.

    @property
    def topic(self) -> Node | None:
        """The first bunsetsu marked with は."""
        return next((node for node in self.nodes if node.functions[-1:] == ("は",)), None)


@dataclass(slots=True, eq=False)
class Tree:
    """The top node, with the sentences under it in order."""

    sentences: Sequence[SentenceTree]
    key: str
    setting: Sequence[str] = ()  # Facts about the key's place in its programme.

    @property
    def has_key(self) -> bool:
        return any(sentence.keys for sentence in self.sentences)

    @property
    def anchors(self) -> list[int]:
        """The sentences that positions are counted from: those with the key term, or else the first."""
        return [index for index, sentence in enumerate(self.sentences) if sentence.keys] or [0]


def show(head: str, category: Category) -> str:
    """An abstracted text as people read it."""
    labels = {KEY: category.key_label, PARAPHRASE: category.paraphrase_label, NUMBER: "数", NAME: "固有名"}
    return head.translate(str.maketrans(labels))


def build_trees(examples: Iterable[Example], category: Category, parser: str = "fugashi") -> list[Tree]:
    segments = [([normalise(text) for text in example.sentences], normalise(example.key)) for example in examples]
    texts = list(dict.fromkeys(text for sentences, _ in segments for text in sentences))
    plain = {parsed.text: abstract(parsed, category) for parsed in parse(texts, parser)}
    return [
        Tree([with_key(plain[text], key, category) for text in sentences if plain[text].nodes], key)
        for sentences, key in segments
    ]


def abstract(sentence: Parse, category: Category) -> SentenceTree:
    """The tree with paraphrases abstracted. It is the same whatever the key, so a scan makes it once."""
    nodes = []
    for bunsetsu in sentence.bunsetsu:
        word = bunsetsu.head
        head = word.base
        if head in category.paraphrases:
            head = PARAPHRASE
        elif word.tag == "名詞-数詞":
            head = NUMBER
        functions = tuple(dict.fromkeys([function.base for function in bunsetsu.functions]))
        nodes.append(Node(head, functions, bunsetsu.parent, bunsetsu.start, bunsetsu.end, bunsetsu))
    return SentenceTree(sentence, nodes, {})


def with_key(sentence: SentenceTree, key: str, category: Category) -> SentenceTree:
    """The tree with each use of the key term as one abstracted node, however the parser had divided it."""
    text = sentence.parse.text
    start = text.find(key) if key else -1
    if start < 0:
        return sentence
    nodes = list(sentence.nodes)
    starts: dict[int, int] = {}
    absorbed: dict[int, int] = {}
    while start >= 0:
        end = start + len(key)
        covered = [index for index, node in enumerate(nodes) if node.start < end and start < node.end]
        if covered and covered[0] not in starts:
            last = nodes[covered[-1]]
            head = KEY if _is_head(sentence.parse, last, end, category) else KEY_IN_COMPOUND
            nodes[covered[-1]] = last._replace(head=head, start=nodes[covered[0]].start)
            starts[covered[-1]] = start
            absorbed.update(dict.fromkeys(covered[:-1], covered[-1]))
        start = text.find(key, end)
    if not absorbed:
        return SentenceTree(sentence.parse, nodes, starts)
    kept = [index for index in range(len(nodes)) if index not in absorbed]
    renumbered = {old: new for new, old in enumerate(kept)} | {-1: -1}
    renumbered |= {old: renumbered[into] for old, into in absorbed.items()}
    nodes = [nodes[index]._replace(parent=renumbered[nodes[index].parent]) for index in kept]
    return SentenceTree(sentence.parse, nodes, {renumbered[index]: start for index, start in starts.items()})


def _is_head(sentence: Parse, node: Node, key_end: int, category: Category) -> bool:
    """Whether the bunsetsu still names what the key names: 京都 and 京都市 do, and 京都大学 does not."""
    head = node.bunsetsu
    rest = sentence.text[key_end : head.head_start + len(head.head.text)].strip("」』) ")
    return (
        not rest
        or rest[0] == "("
        or rest in category.paraphrases
        or rest in category.suffixes
        or head.head.kind in PUNCTUATION
    )
