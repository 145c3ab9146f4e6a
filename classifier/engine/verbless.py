"""Trees for the way that narration names things: last, with no verb, after what they are.

The paper's tree of 「海辺の港町ナザレ。」 is a key with no function words, which any use of a key matches, and 港町 is
lost inside it. Here the full stop is a function word, what comes before the key in its bunsetsu is a node, and other
names are abstracted as the key is.
"""

from classifier.engine.categories import Category
from classifier.engine.trees import KEY, NAME, PARAPHRASE, Node, SentenceTree
from classifier.engine.words import WordClass

FULL_STOP = "。"


def reshape(sentence: SentenceTree, category: Category) -> SentenceTree:
    nodes: list[Node] = []
    numbers = {-1: -1}
    for index, node in enumerate(sentence.nodes):
        if index in sentence.keys and (before := _before_key(sentence, index, category)):
            nodes.append(before)
            node = node._replace(start=before.end)
        numbers[index] = len(nodes)
        nodes.append(_abstracted(node, index == len(sentence.nodes) - 1, category))
    nodes = [node._replace(parent=numbers[node.parent]) for node in nodes]
    return SentenceTree(sentence.parse, nodes, {numbers[index]: start for index, start in sentence.keys.items()})


def _before_key(sentence: SentenceTree, index: int, category: Category) -> Node | None:
    node, parsed = sentence.nodes[index], sentence.parse
    words = [
        word
        for word, start in zip(parsed.words, parsed.starts, strict=True)
        if node.start <= start < sentence.keys[index] and word.kind in (WordClass.NOUN, WordClass.SUFFIX)
    ]
    if not words:
        return None
    is_address = words[-1].text in category.divisions and any("地名" in word.tag for word in words)
    head = NAME if is_address else _label(words[-1].text, words[-1].tag, category)
    return Node(head, (), index, node.start, sentence.keys[index], node.bunsetsu)


def _label(text: str, tag: str, category: Category) -> str:
    return PARAPHRASE if text in category.paraphrases else NAME if tag.startswith("名詞-固有名詞") else text


def _abstracted(node: Node, is_root: bool, category: Category) -> Node:
    word = node.bunsetsu.head
    if (
        not node.functions
        and (node.head.startswith(KEY) or word.kind in (WordClass.NOUN, WordClass.SUFFIX))
        and is_root
    ):
        node = node._replace(functions=(FULL_STOP,))
    return node._replace(head=_label(node.head, word.tag, category)) if node.head == word.base else node
