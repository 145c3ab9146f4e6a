"""Where a Japanese sentence ends when no punctuation says so, from the words on each side of the gap."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from annotator.text.japanese import JAPANESE, tagger

_POLITE = r"(?:です|ます|でした|ました|ません|でしょう|ましょう|ください)(?:よね|[かねよ])?"
_POLITE_END = re.compile(f"{_POLITE}$")
_POLITE_INSIDE = re.compile(rf"(?>{_POLITE})(?!が|ので|から|けれど|けど|し )(?= ?[\w「『“〝])")
# Nouns by the dictionary, which after a verb or an adjective join clauses as "because" and "when" do.
_CLAUSE_NOUN = re.compile(r"[うくぐすつぬぶむるたいなの](?:ため|時|とき|場合|際)$")
_QUOTING = re.compile(r"(?:と|って) ?(?:[言思聞書呼考感、]|い[うっいわ]|$)")
_FORMAL_NOUN = re.compile(r"(?:こと|事|もの|ため|はず|わけ|つもり|よう|ほう|ほど|くらい|ぐらい)[がをにはもでだのとな ]")
_CONNECTIVE = re.compile(r"(?:でも|だって|では|じゃあ?|それで[はも]?|だが|すると)[ 、]|だから|ですから|ところ[でが]")
# The last line of a sign in the picture, or of a quotation that stands alone.
_CLOSES_A_SIGN = re.compile("[“〝]?[^“〝]*[”〞〟]")
_IN_A_NAME = {"名詞", "接頭辞", "接尾辞", "形状詞", "形容詞", "記号"}
CLOSING_QUOTES = "」』”〞〟"


class Ending(Enum):
    FINAL = auto()  # a polite form, だ, an order, a final particle or an interjection
    PLAIN = auto()  # a plain verb or adjective, which may end a sentence or describe the next noun
    NOUN = auto()
    CLAUSE = auto()  # て, けど, から and the like, on which speech often trails off
    OPEN = auto()  # a case particle, a condition or a comma


class Opening(Enum):
    BOUND = auto()  # a particle, an auxiliary or a formal noun, which needs words before it
    REPLY = auto()  # an interjection
    CONNECTIVE = auto()
    NOUN = auto()
    OTHER = auto()


def ends_politely(text: str) -> bool:
    return bool(_POLITE_END.search(text[-8:]))


def quotes_what_went_before(text: str) -> bool:
    return bool(_QUOTING.match(text))


def ending(text: str) -> Ending:
    text = text[-14:].rstrip(f"{CLOSING_QUOTES}~〜")
    if not text or text[-1] in "。!?" or ends_politely(text):
        return Ending.FINAL
    if text[-1] in "、,を・":
        return Ending.OPEN
    return Ending.CLAUSE if _CLAUSE_NOUN.search(text[-4:]) else _ending(text[-12:])


@lru_cache(maxsize=8192)
def _ending(tail: str) -> Ending:
    *before, word = tagger()(tail) or tagger()("。")
    part, subpart, _, _, _, form, *_ = word.feature_raw.split(",", 6)
    if part == "助詞":
        if subpart == "終助詞":
            # As in それはね, it may only hold the listener's attention.
            pause = word.surface in "ねさ" and before and before[-1].feature_raw.startswith(("助詞,係", "助詞,格"))
            return Ending.CLAUSE if pause else Ending.FINAL
        if subpart == "準体助詞" or word.surface == "か":
            return Ending.PLAIN
        is_open = subpart in ("格助詞", "係助詞") or word.surface in ("ば", "と", "ながら", "が", "や")
        return Ending.OPEN if is_open else Ending.CLAUSE
    if form != "*":
        if form.startswith("仮定形"):
            return Ending.OPEN
        if form.startswith(("連用形", "未然形")) or word.surface in ("な", "ず"):
            return Ending.CLAUSE
        is_final = form.startswith(("命令形", "意志推量形")) or (
            word.surface in ("だ", "じゃ", "や", "ん") and "助動詞-タ" not in word.feature_raw
        )
        return Ending.FINAL if is_final else Ending.PLAIN
    if part in ("連体詞", "接頭辞", "接続詞"):
        return Ending.OPEN
    return {"感動詞": Ending.FINAL, "副詞": Ending.CLAUSE}.get(part, Ending.NOUN)


def opening(text: str) -> Opening:
    if _CONNECTIVE.match(text):
        return Opening.CONNECTIVE
    if _QUOTING.match(text) or _FORMAL_NOUN.match(text):
        return Opening.BOUND
    return _opening(text[:8].lstrip("「『“〝…")) if JAPANESE.search(text[:8]) else Opening.OTHER


@lru_cache(maxsize=8192)
def _opening(head: str) -> Opening:
    words = tagger()(head)
    part, subpart, *_ = words[0].feature_raw.split(",", 2) if words else ("", "")
    if part == "感動詞":
        return Opening.OTHER if head.startswith(("あの", "その")) else Opening.REPLY
    if part in ("助詞", "助動詞") and subpart != "終助詞":
        return Opening.BOUND
    return {"接続詞": Opening.CONNECTIVE, "名詞": Opening.NOUN, "接頭辞": Opening.NOUN}.get(part, Opening.OTHER)


def is_a_name(text: str) -> bool:
    """Whether a text is nouns alone, perhaps with です."""
    words = tagger()(re.sub("[・「」『』“”〝〞〟]|です$", " ", text[:60]))
    parts = {
        word.feature_raw.split(",", 1)[0] for word in words if word.surface not in ("の", "な", "小さな", "大きな")
    }
    return len(text) > 2 and parts <= _IN_A_NAME and ending(text.removesuffix("です")) == Ending.NOUN


def describes(clause: str, following: str) -> bool:
    """Whether a clause that ends in a plain verb, and has no topic, leads up to a name: 湖の東に位置する 港町 長浜."""
    has_verb = re.search("[にでをとがのら].*[うくぐすつぬぶむるた]$", clause[-30:])
    return bool(has_verb) and "は" not in clause and len(clause) > 5 and is_a_name(following)


def ends_at_line_break(line: str, below: str) -> bool:
    """Most breaks within a cue are there only because the line was full."""
    if _CLOSES_A_SIGN.fullmatch(line):
        return opening(below) != Opening.BOUND
    end = ending(line)
    if end == Ending.OPEN:
        return line[-1] not in "、,・" and opening(below) == Opening.REPLY
    if end == Ending.FINAL:
        return opening(below) != Opening.BOUND and not below.startswith(("と", "って"))
    if end == Ending.PLAIN and (below[0] == "〝" and below[-1] in "〞〟"):
        return not describes(line, below)
    start = opening(below)
    return start == Opening.REPLY or (start == Opening.CONNECTIVE and end == Ending.PLAIN)


def polite_ends(text: str) -> Iterator[int]:
    """The offsets inside a text at which a polite sentence ends and another starts, as recognised speech has them."""
    if not _POLITE_INSIDE.search(text):
        return
    starts, at = {}, 0
    for word in tagger()(text):
        at += len(word.white_space)
        starts[at] = word.feature_raw.split(",", 1)[0]
        at += len(word.surface)
    for polite in _POLITE_INSIDE.finditer(text):
        end = polite.end()
        following = end + (text[end] == " ")
        rest = text[following:]
        bound = starts.get(following, "助詞") in ("助詞", "助動詞", "接尾辞") or _FORMAL_NOUN.match(rest)
        if following > end:
            bound = re.match(r"と[ 言思いか]|って|が\b|けれど|けど|から|ので|し\b|など", rest)
        elif len(rest) < 3 or starts.get(polite.start()) not in ("助動詞", "動詞"):
            continue
        if not bound:
            yield end
