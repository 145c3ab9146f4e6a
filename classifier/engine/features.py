"""What the linear parts of `best` see: a segment's wording with the key masked, and the key's place in it.

A feature of the context is named `kind=value`.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from classifier.engine.categories import Category
from classifier.engine.trees import KEY, KEY_IN_COMPOUND, PARAPHRASE, Node, SentenceTree, Tree
from classifier.engine.verbless import FULL_STOP
from classifier.engine.words import PUNCTUATION, WordClass

# Caption styles differ in their punctuation, so the wording is read without it.
_PUNCTUATION = re.compile(r"[\s、。,]+")
_DIGITS = re.compile(r"\d+")
_SUBJECT_ENDINGS = ("は", "も", "が", "とは")


def masked(sentence: SentenceTree, key: str) -> str:
    text = sentence.parse.text.replace(key, KEY) if sentence.keys else sentence.parse.text
    return _DIGITS.sub("0", _PUNCTUATION.sub("", text))


def wording(sentence: SentenceTree, key: str) -> list[str]:
    """Character n-grams."""
    text = f"^{masked(sentence, key)}$"
    return [text[start : start + size] for size in (1, 2, 3) for start in range(len(text) - size + 1)]


def _ending(node: Node) -> str:
    return "".join(node.functions)


def node_class(node: Node, category: Category) -> str:
    """A coarse name for a node's head, which generalises where the word itself would not."""
    if node.head in (KEY, KEY_IN_COMPOUND, PARAPHRASE):
        return node.head
    word = node.bunsetsu.head
    if word.kind is WordClass.NOUN or word.kind is WordClass.SUFFIX:
        if node.functions[:1] == ("する",):
            return "動詞"
        return "名前" if word.tag.startswith(tuple(category.dictionary_tags)) else "名詞"
    return word.tag.partition("-")[0]


def predicate(sentence: SentenceTree) -> Node:
    """The root, or in 「港町として知られる」 and 「港町の一つ」 the noun that says what the subject is."""
    root = sentence.nodes[-1]
    if len(sentence.nodes) > 1 and root.head in ("一つ", "つ", "ひとつ", "一人", "こと", "指す", "いう", "総称"):
        return sentence.nodes[-2]
    return root


def _is_headline(sentence: SentenceTree, category: Category) -> bool:
    """Narration's 「海辺の町、小樽。」, which says what prose says with 「小樽は海辺の町です。」"""
    last = len(sentence.nodes) - 1
    if sentence.nodes[last].head != KEY or _ending(sentence.nodes[last]) not in ("", "です", FULL_STOP):
        return False
    position = bisect_left(sentence.parse.starts, sentence.keys[last])
    before = [word for word in sentence.parse.words[:position][-3:] if word.kind not in PUNCTUATION]
    return bool(before) and before[-1].text in category.paraphrases


def _statement(sentence: SentenceTree, category: Category) -> tuple[str, str]:
    """The classes of what a sentence is about, and of what it says of that."""
    if _is_headline(sentence, category):
        return KEY, PARAPHRASE
    topic = sentence.topic
    return "なし" if topic is None else node_class(topic, category), node_class(predicate(sentence), category)


def key_context(sentence: SentenceTree, key: str, category: Category) -> Iterator[str]:
    """Features of each use of the key in one sentence."""
    nodes, text, starts = sentence.nodes, sentence.parse.text, sentence.parse.starts
    about, says = _statement(sentence, category)
    headline = _is_headline(sentence, category)
    for index, start in sentence.keys.items():
        node = nodes[index]
        if headline and node.parent < 0:
            node = node._replace(functions=("は",))
        role = node.head + _ending(node)
        before = _PUNCTUATION.sub("", text[max(0, start - 6) : start]) if start else "^"
        after = _PUNCTUATION.sub("", text[start + len(key) : start + len(key) + 8]) + "$"
        yield from (f"before={before[-size:]}" for size in (1, 2, 3))
        yield from (f"after={after[:size]}" for size in (1, 2, 3, 4))
        yield f"head={node.head}"
        yield f"role={role}"
        yield f"particle={node.head}{''.join(node.functions[-1:])}"
        yield f"role=先頭 {role}" if index == 0 else f"place={min(len(nodes) - 1 - index, 3)}"
        yield f"role and predicate={role} {says}"
        yield f"topic and predicate={about} {says}"
        yield f"role and topic={role} {about}"
        if start > node.start and text[start - 1] not in "「『":
            yield "head=複合語の後部"
        if node.head == KEY and _ending(node) in _SUBJECT_ENDINGS:
            yield f"subject of={says}"
        words = sentence.parse.words[bisect_left(starts, start) : bisect_left(starts, start + len(key))]
        if words:
            yield from (
                f"key begins as={words[0].tag}",
                f"key ends as={words[-1].tag}",
                f"key words={min(len(words), 3)}",
            )
        for child in nodes[:index]:
            if child.parent == index:
                yield f"modifier={node_class(child, category)}{_ending(child)}"
        if node.parent >= 0:
            parent = nodes[node.parent]
            yield f"governor={role} {parent.head}"
            yield f"governor={parent.head}"
            yield f"governor={role} {node_class(parent, category)}"
            yield f"governor={role} {node_class(parent, category)}{_ending(parent)}"
            if parent.head == PARAPHRASE and _ending(node) in ("", "の", "という"):
                # 「鶴来の町は」 says what 「鶴来は」 says.
                yield f"particle={KEY}{''.join(parent.functions[-1:])}"
            if parent.parent >= 0:
                yield f"path={role} {node_class(parent, category)} {node_class(nodes[parent.parent], category)}"
            for sibling in nodes[: node.parent]:
                if sibling.parent == node.parent and sibling is not node:
                    yield f"sibling={node_class(sibling, category)}{''.join(sibling.functions[-1:])}"
    yield f"other names={min(3, sum(node_class(node, category) == '名前' for node in nodes))}"
    yield f"sentence length={min(4, len(nodes) // 4)}"
    yield f"predicate={PARAPHRASE if headline else predicate(sentence).head}"
    yield f"predicate={says}"
    yield from (f"predicate ending={function}" for function in nodes[-1].functions)


def segment_context(tree: Tree, category: Category) -> Iterator[str]:
    """Features of the key term itself, and of how the segment is built around it."""
    key, first = tree.key, tree.anchors[0]
    uses = sum(len(sentence.keys) for sentence in tree.sentences)
    yield f"key={key}"
    yield f"key ending={key[-1:]}"
    yield f"key ending={key[-2:]}"
    yield f"key length={min(len(key) // 2, 4)}"
    if key.endswith(tuple(category.suffixes)):
        yield "key ending=接尾語"
    yield f"uses={min(uses, 3)}"
    yield f"first use={min(first, 2)}"
    for position, sentence in enumerate(tree.sentences):
        side = "前" if position < first else "同" if position == first else "後"
        about, says = _statement(sentence, category)
        yield f"sentence={side} {about} {says}"
        yield f"sentence topic={side} {about}"
        yield f"sentence predicate={side} {says}"
        if position == 0:
            yield f"opening={about} {says}"
        for index, node in enumerate(sentence.nodes):
            if node.head == PARAPHRASE:
                pointed = node.bunsetsu.head.tag == "代名詞" or (index and sentence.nodes[index - 1].head == "この")
                yield f"paraphrase={side} {'この' if pointed else ''}{PARAPHRASE}{''.join(node.functions[-1:])}"
                if key.endswith(node.bunsetsu.head.text[-1]):
                    yield "paraphrase=同じ語尾"


def as_phrase(feature: str) -> str:
    """A feature of the context as people can read it, or nothing where it is about structure alone."""
    kind, _, value = feature.partition("=")
    if not value.strip("^$"):
        return ""
    return {"before": value + KEY, "after": KEY + value, "predicate": f"…{value}"}.get(kind, "")
