"""The marks around a caption's words: who speaks, through what, what is heard, and whether more follows.

Text comes here at normal width, so each bracket has one spelling.
"""

import re
from dataclasses import dataclass

from annotator.text.grammar import CLOSING_QUOTES
from annotator.text.japanese import tagger

UNNAMED = "?"

# Narration is set in the first three pairs. Thoughts, memories and voices off are set in the others.
_OPENS = r"<(?!<|\s?\d+$)|[〈《≪⦅«]|<<|\(\((?![^()]*\)[^()]+\))"
_CLOSES = r">>|[>〉》≫⦆»]"
_NARRATION = ("<", "〈", "[", ">", "〉", "]")
_ICONS = "♪♫♬♩☎☏℡📱📞🔊🔈📢📺📻💻🎤⚟⚞"
_DEVICE = (
    r"\[(?:[A-Z℡?]{1,8}|無線|電話|留守電|携帯|拡声器|音楽|拍手|笑い?|歓声|(?:DVD|CD)?"
    r"(?:テレビ|ラジオ|スピーカ|マイク|パソコン|ビデオ|モニタ|インター[ホフ]|プレー[ヤア]|ヘッド|イヤ|スマ|タブレ|テープ"
    r"|レコーダ|ボイスレ|トランシ|カメラ|ボタン|メガホ)[ァ-ヺー]{0,8})\]"
)
_NOTE = r"\[\s[^\[\]。]{1,40}\s\]|\[\s?[A-Za-z][A-Za-z ,.'!-]{2,60}\](?!:)"
_NAME = r"[^\s、。,.!?…「」『』“”〝〞()<>\[\]≪≫⇒:]"
_LEADING = re.compile(
    rf"""\s*(?:
      \[(?P<tagged>(?i:speaker)[ _]?\d+|[^\[\]]{{1,30}}(?=\]:))\]:?
    | (?P<icon>(?:[~〜]+(?=[♪♬]))?[{_ICONS}]+\ufe0f?(?:\ ?[~〜]+)?|{_DEVICE}|・(?!・)[~〜]?)
    | (?P<note>{_NOTE})
    | (?P<opens>{_OPENS})
    | \((?P<bracketed>(?:[^()]|\([^()]*\)){{0,80}})\)(?!\))(?P<colon>\s*:)?
    | (?P<pointed>(?![a-z])(?:[ァ-ヿ一-鿿]{{1,6}}\s)?{_NAME}{{1,12}}(?=\s*(?:≫|>>+)\s*(?![(>\s])))?\s*(?:≫|>>+)\s*
      (?:(?P<reporter>[A-Z][\w .'-]{{0,30}}):\s)?
    | (?P<arrowed>{_NAME}{{1,10}})⇒(?=[^⇒]*$)
    | (?P<labelled>(?={_NAME}*[^\x00-\x7f]){_NAME}{{1,10}}):(?!//)(?!(?<=\d.)\d)
    | (?P<capitals>[A-Z][A-Z .'-]{{1,30}}\d?):(?:\s|$)
    | (?P<dash>[-–—]\s(?=\S)|[-‐–―](?=[^\W\d]))
    )""",
    re.VERBOSE,
)
_SOUND = re.compile(
    r"(?:音|[^の]声|拍手|チャイム|インター[ホフ]ォ?ン|ノック|ベル|ブザー|アラーム|サイレン|笑い?|泣き?|ため息|せき|咳|[払ら]い|くしゃみ|あくび"
    r"|いびき|舌打ち|悲鳴|音楽|演奏|曲|歌|口笛|[遣づ]い|ざわめき|どよめき|おえつ|鼓動|息|着信|バイブ(?:レーター)?)$"
)
_NOT_A_NAME = re.compile(r"[をが]\s?\w*[一-鿿]\w*$|[!?…「『]|.{25}")
_TRAILING = re.compile(
    rf"""(?:
      (?P<arrow>[→➡➨⇒➔➜]\ufe0f?|(?<=[^・])・)
    | (?P<dash>[―—─━]+)(?P<quotes>[{CLOSING_QUOTES}]*)
    | (?P<closes>{_CLOSES}|\)\))(?P<stop>。?)
    | \((?P<aside>[^()]{{1,40}})\)
    )$""",
    re.VERBOSE,
)
_ENDS_MARKED = frozenset(f"→➡➨⇒➔➜\ufe0f・―—─━{CLOSING_QUOTES}>〉》≫⦆»)。")
_INSIDE = re.compile(rf"[{_ICONS}]+\ufe0f?(?: ?[~〜]+)?|{_DEVICE}|{_NOTE}|[〈〉《》⦅⦆≪≫]|(?<=[。!?])[→➡➨>]")
_INSIDE_ENGLISH = re.compile(rf"[{_ICONS}]+\ufe0f?|{_NOTE}")
# Where a speaker, a sound or narration comes in after the start of a line.
_TURN_INSIDE = re.compile(
    r"""(?:(?<=[。!?…])|(?<=[ぁ-ヿ一-鿿]\s))\s?(?=\([^()]{1,12}\)(?![。、)]))
    | (?<=[。!?])\s?(?=≫.|>>.|[≪《⦅〈<][^<>]|\[[^\]]{1,10}\]|[☎📱])
    | (?<=\s)(?=≫.|>>\s)
    | (?<=[。!?])(?=[ぁ-ヿ一-鿿]{1,12}(?:≫|>>|⇒)[^→➡])
    | (?<=\)\))(?=\(\()
    | (?<=[>〉》⦆])\s?(?=[<〈《⦅≪(])
    | (?<=[。!?…][>〉》⦆])\s?(?=[^\Wとっ])""",
    re.VERBOSE,
)
# Elsewhere the same mark follows a speaker's name.
_CLOSING_POINTER = re.compile(r"(?:≫|>>)(?=[→➡]?\s*\Z)|(?<=[ぁ-ゖ。!?…→➡])(?<!さん)(?:≫|>>)(?=[→➡]?\n)")
_ENGLISH_TURN_INSIDE = re.compile(r"(?<=[!?\s])(?=>>\s)")
_MARKED = re.compile(r"[^\w、。「」『』,.'\"?!’ …\n]")
# In brackets, but speech or a thought and not a sound.
_SPOKEN = re.compile(r"[ぁ-ゖ].*[。!?…]$|.{4}(?:です|ます|ました|ません|[だの][よねか]|んだ|かな)$")
_HTML = re.compile(r"</?[a-z][ -;=]*>")


@dataclass(slots=True)
class Line:
    """`label` is a name, `UNNAMED`, or empty where the line does not say who speaks."""

    words: str
    label: str = ""
    apart: bool = False  # a mark sets it off from the line above
    opens: str = ""
    closes: str = ""
    sung: bool = False
    continues: bool = False

    @property
    def opens_narration(self) -> bool:
        return self.opens in _NARRATION

    @property
    def closes_narration(self) -> bool:
        return self.closes in _NARRATION


def read_lines(shown: str, japanese: bool) -> list[Line]:
    """A cue's lines that have words. What a line of marks alone says passes to its neighbour."""
    if shown.startswith(("回想\n", "心の声\n")):  # a note that has lost its box
        shown = "[ 回想 ]" + shown.partition("\n")[2]
    if not _MARKED.search(shown) or ("<" in shown and japanese and _HTML.search(shown)):  # HTML is not narration.
        return [Line(words) for line in shown.split("\n") if (words := " ".join(line.split()))]
    if "(" in shown:
        shown = re.sub(r"(?<!\()\([^()]*\n[^()]*\)", lambda aside: _on_one_line(aside[0], japanese), shown)
        shown = re.sub(r"[「【]([♪♬]*\([^()]*\))[」】]", _unquoted, shown)
    if japanese:
        shown = re.sub(r"≪([^≪≫]*)≫|<<([^<>]*)>>", lambda pair: f"《{pair[1] or pair[2] or ''}》", shown)
        shown = _CLOSING_POINTER.sub("》", shown)
    pieces = (_TURN_INSIDE if japanese else _ENGLISH_TURN_INSIDE).sub("\n", shown).split("\n")
    lines: list[Line] = []
    waiting = Line("")
    for piece in pieces:
        line = _read_line(piece.strip(), waiting, japanese, last=piece is pieces[-1])
        if line.words:
            lines.append(line)
            waiting = Line("")
        elif lines and (line.closes or line.continues) and not line.opens:
            lines[-1].closes = lines[-1].closes or line.closes
            lines[-1].continues |= line.continues
        elif line.closes:
            waiting = Line("", apart=True)
        elif line.sung:  # Music plays on behind whoever is speaking.
            waiting = Line("", opens=line.opens)
        line.closes, line.continues = (line.closes, line.continues) if line.words else ("", False)
    return lines


def _unquoted(quoted: re.Match[str]) -> str:
    """What comes from a recording is quoted, even a sound. Anything else in both brackets is a backing voice."""
    inside = quoted[1][1:-1]
    return quoted[1] if quoted[1][0] != "(" or _SOUND.search(inside) else f"「{inside}」"


def _on_one_line(aside: str, japanese: bool) -> str:
    return aside.replace("\n", "" if japanese else " ")


def _read_line(text: str, line: Line, japanese: bool, last: bool) -> Line:
    text = _read_leading(text, line, japanese)
    text = _read_trailing(text, line, japanese, last)
    if _MARKED.search(text):
        if japanese:
            text = _read_square_brackets(_INSIDE.sub("", text), line)
            text = _read_trailing(text, line, japanese, last).lstrip("―—─━")
        else:
            text = _INSIDE_ENGLISH.sub("", text)
    line.words = " ".join(text.split())
    return line


def _read_leading(text: str, line: Line, japanese: bool) -> str:
    named = False
    while mark := _LEADING.match(text):
        kind, rest = mark.lastgroup, text[mark.end() :].lstrip()
        if kind == "opens":
            if not japanese and mark[kind] not in "〈《⦅":
                break
            if title := re.match(r"[^<>〈〉《》。]{1,20}[>〉》](?=[はがをにのでもへ])", rest):
                return title[0][:-1] + rest[title.end() :]
            line.opens = line.opens if line.opens_narration else mark[kind]
            line.apart = True
        elif kind in ("icon", "note"):
            line.sung |= kind == "icon" and bool(re.search("[♪♫♬♩]", mark[kind]))
            line.apart |= japanese
        elif kind in ("bracketed", "colon"):
            inside = " ".join(mark["bracketed"].split())
            if japanese and not rest.strip("→➡") and _SPOKEN.search(inside):
                return inside + rest
            line.apart = True
            is_name = japanese and (bool(rest) or not _SOUND.search(inside)) and not _NOT_A_NAME.search(inside)
            if (is_name or kind == "colon") and not named:
                line.label, named = inside, True
        elif named or (kind == "arrowed" and _is_a_route(mark[kind], rest)):
            break
        else:
            named = kind not in (None, "dash")
            line.label = mark[kind].strip() if kind and named else UNNAMED
        text = rest
    return text


def _is_a_route(before: str, after: str) -> bool:
    """An arrow between two places or two numbers is part of the text, and so is one between two bare words.

    Live captions may break the line after a speaker's first word, which is often the date.
    """
    if not after:
        return False
    left, right = (tagger()(side[:12])[0].feature_raw for side in (before, after))
    if not re.search("[ぁ-ゖ。!?]", after) and "人名" not in left and "数詞" not in right:
        return True
    return any(kind in left and kind in right for kind in ("地名", "数詞"))


def _read_trailing(text: str, line: Line, japanese: bool, last: bool) -> str:
    while text[-1:] in _ENDS_MARKED and (mark := _TRAILING.search(text, max(0, len(text) - 44))):
        before = text[: mark.start()].rstrip()
        if mark["arrow"]:
            if mark["arrow"] == "・" and not last and not re.search("[ぁ-ゖ。!?]$", before):
                break  # It parts the words of a name.
            line.continues = True
        elif not japanese:
            break
        elif mark["dash"]:
            line.continues = bool(before)
            before += mark["quotes"]
        elif mark["closes"]:
            if mark["closes"] == "))" and text.count("(") >= text.count(")"):
                break
            # A pair within the line only stresses its words.
            opener = {">": "<", "〉": "〈", "》": "《"}.get(mark["closes"], "\n")
            if before.count(opener) > before.count(mark["closes"]):
                break
            line.closes = line.closes if line.closes_narration else mark["closes"]
            before += mark["stop"]
        elif not _SOUND.search(mark["aside"]) and not re.search("[!?…ッ]$", before):
            break
        text = before
    return text


def _read_square_brackets(text: str, line: Line) -> str:
    """One station sets narration in them, and others only boxed text, such as [新]."""
    surplus = text.count("[") - text.count("]")
    whole = not surplus and re.fullmatch(r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]。?", text)
    if (whole or surplus > 0) and text[0] == "[":
        line.opens, line.apart = "[", True
        text = _read_leading(text[1:], line, True)
    if (whole or surplus < 0) and (closing := re.search(r"\](。?)$", text)):
        line.closes = "]"
        text = text[: closing.start()] + closing[1]
    return text
