"""What `best` sees of a mention in its programme: the name, where it stands, who says it, and what came before.

Facts are `name=value`. A pair of them is `name+name=value value`, since a linear model cannot see pairs by itself.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

from classifier.engine.categories import CATEGORIES, Category
from classifier.engine.features import node_class, predicate
from classifier.engine.transcript import Mention, ParsedTranscript
from classifier.engine.trees import KEY, Node, SentenceTree, Tree
from classifier.engine.verbless import reshape
from classifier.engine.words import PUNCTUATION, Word, WordClass

Facts = dict[str, Any]

_VERBS = {
    verb: meaning
    for meaning, verbs in {
        "stands": "ある 位置 立つ 建つ たたずむ 佇む そびえる 広がる 鎮座 流れる 浮かぶ 残る 残す 面する 見える 続く"
        " 眠る 現れる",
        "known": "知る 呼ぶ 親しむ 名付ける 有名 称する 誇る 栄える にぎわう 指定 登録 祭る まつる 祀る 数える うたう",
        "made": "建てる 築く 創建 建立 開く 造る 作る 設ける 置く 構える 設立 完成 造営 再建 創設 開校 建設 築城",
        "goes": "向かう 行く 戻る 帰る 入る 出る 渡る 移る 送る 逃れる 上る 赴く 攻める 目指す 発つ 離れる 去る 参る",
        "comes": "来る 訪れる 訪ねる 着く 到着 やってくる たどり着く",
        "tells": "伺う 聞く 教える 教わる 案内 迎える 出迎える 答える 話す 会う 出会う",
        "lives": "生まれる 誕生 育つ 出身 務める 勤める 営む 仕える 活躍",
    }.items()
    for verb in verbs.split()
}
_PAIRS = [
    (first, second)
    for first, seconds in {
        "after": "voice shape seen before governor predicate modifiers ending topic",
        "shape": "voice seen before predicate ending modifiers",
        "voice": "seen ending before",
        "before": "seen",
    }.items()
    for second in seconds.split()
]
_POINTING = re.compile("ここ|この|そこ|その|境内")
_CLEFT = re.compile("の[がは]")
_AROUND = 3  # Sentences on each side that count as near.


def band(value: float | None, *edges: float) -> int | None:
    return None if value is None else bisect_right(edges, value)


def in_setting(transcript: ParsedTranscript, mention: Mention) -> Tree:
    """A mention's tree, with the facts of its setting."""
    tree = transcript.tree(mention.sentence, transcript.window(mention)[-1], mention.key)
    sentence, category = tree.sentences[0], transcript.category
    facts = _name(transcript, mention) | _neighbours(transcript, mention, sentence)
    facts |= _clause(sentence, mention, category) | _voice(transcript, mention.sentence)
    facts |= _history(transcript, mention, facts["shape"]) | _next_to(transcript, mention, facts["suffix"])
    setting = [
        *(f"{name}={value}" for name, value in facts.items() if value is not None),
        *(f"{first}+{second}={facts[first]} {facts[second]}" for first, second in _PAIRS),
        *_words(sentence, mention, category),
    ]
    return Tree([reshape(one, category) for one in tree.sentences], tree.key, setting)


def meaning(node: Node, category: Category) -> str:
    """A class for a node's head that tells what kind of thing is said."""
    word = node.bunsetsu.head
    if node.head != word.base:
        return node.head
    if word.base in _VERBS:
        return _VERBS[word.base]
    if word.kind in (WordClass.NOUN, WordClass.SUFFIX) and word.text.endswith(tuple(category.suffixes)):
        return "kind"
    if word.tag.startswith("名詞-固有名詞") and not word.tag.startswith(tuple(category.dictionary_tags)):
        return "other name"
    return node_class(node, category)


def suffix_of(key: str, category: Category) -> str:
    return next((key[start:] for start in range(len(key)) if key[start:] in category.suffixes), "")


def _key_words(transcript: ParsedTranscript, mention: Mention) -> tuple[list[Word], list[Word], list[Word]]:
    """The words before the key, in it and after it, without punctuation."""
    parsed = transcript.parses[mention.sentence]
    first = max(0, bisect_right(parsed.starts, mention.term.start) - 1)
    end = max(first + 1, bisect_left(parsed.starts, mention.term.end))
    before, after = (
        [word for word in words if word.kind not in PUNCTUATION] for words in (parsed.words[:first], parsed.words[end:])
    )
    return before, parsed.words[first:end], after


def shape_of(transcript: ParsedTranscript, mention: Mention) -> str:
    """What sort of name it is: a region, a town or a site, or for a person a full name or a part of one."""
    key, category = mention.key, transcript.category
    _, words, after = _key_words(transcript, mention)
    is_known = words[-1].tag.startswith(tuple(category.dictionary_tags))
    if category.titles:
        is_full = len(words) > 1 and len(key) > 2
        is_titled = bool(after) and after[0].text in category.titles
        return ("full" if is_full else words[-1].tag[-1] if is_known else "unknown") + "+" * is_titled
    if words[-1].tag.endswith("地名-国") or (key.endswith(("県", "府", "都", "郡", "国")) and len(words) > 1):
        return "region"
    if len(words) > 1 and suffix_of(key, category):
        return "town" if key[-1] in category.divisions else "site"
    return "dictionary" if is_known else "unknown"


def _name(transcript: ParsedTranscript, mention: Mention) -> Facts:
    key, line = mention.key, transcript.lines[mention.sentence]
    _, words, _ = _key_words(transcript, mention)
    return {
        "shape": shape_of(transcript, mention),
        "key": key,
        "suffix": suffix_of(key, transcript.category),
        "last letter": key[-1],
        "first word": f"{words[0].tag} {min(len(words[0].text), 3)} {len(words) > 1}",
        "last word": words[-1].tag,
        "length": min(len(key), 7),
        "ends like another kind": any(
            suffix_of(key, other) for other in CATEGORIES.values() if other.name != transcript.category.name
        ),
        "katakana": "ァ" <= key[0] <= "ヴ",
        "reading": any(word in key or key in word for word, _ in line.readings),
        "speaks": any(key in speaker or speaker in key for speaker in transcript.speakers),
    }


def _word_class(word: Word | None, category: Category) -> str:
    if word is None:
        return "-"
    if word.text in category.paraphrases:
        return "here" if word.tag == "代名詞" else "kind"
    if word.tag.startswith("名詞-固有名詞"):
        return "name" if word.tag.startswith(tuple(category.dictionary_tags)) else "other name"
    if word.kind is WordClass.PARTICLE:
        return word.text
    if word.form:
        return word.base + word.form[:2] if word.kind is WordClass.AUXILIARY else word.form
    return word.kind.name


def _neighbours(transcript: ParsedTranscript, mention: Mention, sentence: SentenceTree) -> Facts:
    category, term, text = transcript.category, mention.term, sentence.parse.text
    left, _, right = _key_words(transcript, mention)
    title = right.pop(0).text if right and right[0].text in category.titles else ""
    previous, earlier = (_word_class(left[-at] if len(left) >= at else None, category) for at in (1, 2))
    following, later = (_word_class(right[at] if len(right) > at else None, category) for at in (0, 1))
    if previous in ("NOUN", "SUFFIX") and left[-1].text[-1] in category.paraphrases:
        previous = "kind"
    if right and right[0].kind is WordClass.AUXILIARY:
        following = "です" if right[0].base in ("です", "だ") else right[0].text
    elif following in ("に", "で", "と", "へ", "から") and right[1:] and right[1].text in ("は", "も", "ある", "いう"):
        following += right[1].text
    terms = transcript.terms[mention.sentence]
    if category.divisions:
        previous = "address" if any(0 <= term.start - other.end <= 1 for other in terms) else previous
        following = "address" if any(0 <= other.start - term.end <= 1 for other in terms) else following
    return {
        "before": previous,
        "two before": f"{earlier} {previous}",
        "word before": "".join(word.text for word in left[-1:]),
        "words before": "".join(word.text for word in left[-2:]),
        "space before": f"{previous} {text[: term.start].endswith((' ', '、'))}",
        "count before": band(len(left), 1, 2, 4, 8, 14),
        "title": title,
        "after": following,
        "two after": f"{following} {later}",
        "words after": "".join(word.text for word in right[:2]),
        "no particle": not right or right[0].kind not in (WordClass.PARTICLE, WordClass.AUXILIARY),
        "count after": band(len(right), 1, 2, 4, 8, 14),
        "quoted": text[: term.start].endswith(("「", "“", "〝")),
        "in a quotation": text.count("「", 0, term.start) > text.count("」", 0, term.start),
        "cleft": _CLEFT.search(text, 0, term.start) is not None,
        "other names": min(3, sum(other.text != term.text for other in terms)),
        "last name": all(other.start <= term.start for other in terms),
        "ending": transcript.endings[mention.sentence],
        "year": re.search(r"\d年", text) is not None,
        "sentence length": band(len(text), 8, 15, 25, 40, 60),
    }


def _key_node(sentence: SentenceTree, mention: Mention) -> int:
    starts = [node.start for node in sentence.nodes]
    return max(0, bisect_right(starts, mention.term.start) - 1)


def _modifiers(sentence: SentenceTree, index: int) -> list[Node]:
    under = {index}
    for other in reversed(range(index)):
        if sentence.nodes[other].parent in under:
            under.add(other)
    return [sentence.nodes[other] for other in sorted(under)[:-1]]


def _clause(sentence: SentenceTree, mention: Mention, category: Category) -> Facts:
    index, nodes, topic = _key_node(sentence, mention), sentence.nodes, sentence.topic
    governor = nodes[nodes[index].parent] if nodes[index].parent >= 0 else None
    return {
        "is head": nodes[index].head == KEY,
        "modifiers": min(len(_modifiers(sentence, index)), 4),
        "governor": meaning(governor, category) if governor else "-",
        "governor's word": governor and governor.head,
        "governor's role": governor and meaning(governor, category) + "".join(governor.functions[-1:]),
        "in the main clause": governor and governor.parent < 0,
        "predicate": meaning(predicate(sentence), category),
        "predicate's word": nodes[-1].head,
        "topic": "-" if topic is None else "のは" if "の" in topic.functions[-2:] else meaning(topic, category),
    }


def _words(sentence: SentenceTree, mention: Mention, category: Category) -> Iterator[str]:
    for node in _modifiers(sentence, _key_node(sentence, mention)):
        yield f"modifier={meaning(node, category)}"
        yield f"modifier's word={node.head}"
    yield from (f"sentence has={meaning(node, category)}" for node in sentence.nodes)


def _voice(transcript: ParsedTranscript, index: int) -> Facts:
    line = transcript.lines[index]
    near = range(max(0, index - _AROUND), min(len(transcript), index + _AROUND + 1))
    formal = sum(transcript.is_formal[other] for other in near) / len(near)
    return {
        "voice": "narration" if line.narration or formal > 0.55 else "speaker" if line.speaker else "talk",
        "marked as narration": line.narration,
        "narration near": band(sum(transcript.lines[other].narration for other in near) / len(near), 0.1, 0.4, 0.7),
        "formal near": band(formal, 0.15, 0.3, 0.5, 0.7),
        "narration begins": line.narration and not (index and transcript.lines[index - 1].narration),
        "pause before": band(transcript.pause_before(index), 0.3, 1.5, 4, 8),
        "pause after": band(transcript.pause_before(index + 1), 0.3, 1.5, 4, 8),
    }


def _history(transcript: ParsedTranscript, mention: Mention, shape: str) -> Facts:
    """Whether the name has come before, in narration or only in talk, and whether it comes again."""
    key, index = mention.key, mention.sentence
    uses = transcript.uses(key[:-1] if shape == "town" and len(key) > 2 else key)
    before, after = bisect_left(uses, index), bisect_right(uses, index)
    was_told = any(
        transcript.lines[at].narration or transcript.is_formal[at] for at in uses[max(0, before - 5) : before]
    )
    facts: Facts = {
        "seen": "new"
        if not before
        else "just"
        if index - uses[before - 1] <= _AROUND
        else "told"
        if was_told
        else "heard",
        "uses before": min(before, 4),
        "uses after": min(len(uses) - after, 3),
        "comes again": after < len(uses) and uses[after] - index <= _AROUND,
    }
    if shape.startswith("full"):
        following = transcript.lines[index + 1 : index + 1 + _AROUND]
        facts["half comes again"] = any(key[:2] in line.text or key[-2:] in line.text for line in following)
        facts["half seen"] = any(key[-2:] in line.text for line in transcript.lines[max(0, index - 30) : index])
    return facts


def _next_to(transcript: ParsedTranscript, mention: Mention, suffix: str) -> Facts:
    index = mention.sentence
    facts: Facts = {}
    if transcript.follows_on(index + 1):
        text = transcript.lines[index + 1].text
        facts |= {
            "next ending": transcript.endings[index + 1],
            "next predicate": meaning(transcript.plain[index + 1].nodes[-1], transcript.category),
            "next points back": _POINTING.search(text) is not None,
            "next has the suffix": bool(suffix) and suffix[-1] in text.replace(mention.key, ""),
        }
    if transcript.follows_on(index):
        facts["previous ending"] = transcript.endings[index - 1]
    return facts
