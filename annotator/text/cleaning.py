"""From what a caption shows to what was said: without speaker and sound marks, arrows or narration brackets."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from annotator.text.japanese import JAPANESE, separator

POLITE_ENDING = r"(?:です|ます|でした|ました|ません|でしょう|ましょう|ください)[かねよ]?"
# After such an ending, these still belong to the same sentence.
_RUNS_ON = r"と|って|が|けれど|けど|から|ので|し\b|など|[」』)]"
POLITE_BREAK = re.compile(rf"{POLITE_ENDING}(?= (?!{_RUNS_ON}))")

_GLYPHS = re.compile(
    r"\[外:[0-9A-Fa-f]+\]|\{gaiji [^{}]{0,20}\}|[〓\ufffd\ue000-\uf8ff\U000f0000-\U0010ffff]"  # unknown characters
    r"|[♪♫♬♩]+[ \u3000]?[～〜~]*|[☎☏📱📞🔊📺📻💻🎤⚟⚞]\ufe0f?"  # music, and where a voice comes from
    r"|[\x00-\x08\x0e-\x1f\x7f\u200b\u200e\u200f\ufeff]"
)
_WRAPPERS = re.compile(r"[〈〉《》｟｠⦅⦆\u2329\u232a]|[(（]{2}|(?<![^。｡！？!?\s])[)）]{2}")
_ARROW = re.compile(r"(?:[→➡➨￫⇒➔➜]\ufe0f?|(?<=[^・･])[・･])(?=[\s＞>\]］)）」｣』]*$)")
_NAME = r"[^\s、。､｡,.!?！？「」｢｣()（）<>＜＞≫:：]"
_SPEAKER = re.compile(
    rf"""(?:≫|>>+|＞＞)?\s*[(（](?P<bracketed>[^()（）]{{1,60}})[)）]\s*[:：]?
    | (?P<pointed>(?![a-z])(?:[ァ-ヿ一-鿿]{{1,6}}\s)?{_NAME}{{1,12}})?\s*(?:≫|>>+|＞＞)\s*
      (?:(?P<reporter>[A-Z][\w .'-]{{0,30}}):\s)?
    | (?P<labelled>(?={_NAME}*[^\x00-\x7f]){_NAME}{{1,10}})(?:：|:(?!//))(?!(?<=\d.)\d)
    | (?P<capitals>[A-Z][A-Z .'-]{{1,30}}\d?):(?:\s|$)
    | [-–—]\s(?=\S)""",
    re.VERBOSE,
)
# Where a speaker or a sound comes in after the start of a line.
_TURN_INSIDE = re.compile(
    r"""(?:(?<=[。｡！？])|(?<=[ぁ-ヿ一-鿿][\s!?]))\s?(?=[(（][^()（）]{1,12}[)）](?![。｡、､]))
    | (?<=[。｡！？!?\s])(?=≫|>>\s)
    | (?<=[。｡！？])(?=[ぁ-ヿ一-鿿]{1,12}(?:≫|>>|＞＞))""",
    re.VERBOSE,
)
_SOUND = re.compile(r"\[ ?(?:[A-Za-z][A-Za-z ,.'!-]{2,60}|音楽|拍手|笑い|笑|歓声) ?\]")
_ASIDE = re.compile(r"[(（][^()（）]*[)）]")
_READING = re.compile(r"([一-鿿々ヶ]{1,20})[(（]([ぁ-ゖァ-ヺー ]{1,40})[)）]")
_DASH = re.compile(r"[―—]+(?=[”〞」』]?\s*$)")
_NARRATOR = re.compile("語り手?|ナレーター|ナレーション|N|(?i:narrator)")
_WIDE_OR_NARROW = re.compile("[\uff01-\uffee]+")
_MARKED = re.compile(r"[^\w、。「」『』,.'\"?!’ ]|[\uff01-\uffee]|  ")
_ENDS_POLITELY = re.compile(f"{POLITE_ENDING}$")
_STARTS_RUNNING_ON = re.compile(_RUNS_ON)


class Cleaned(NamedTuple):
    text: str
    speaker: str = ""
    continues: bool = False
    narration: bool = False
    readings: tuple[tuple[str, str], ...] = ()
    closed: bool = False


def normal_width(text: str) -> str:
    """Widen half-width kana and narrow full-width letters. NFKC throughout would also spoil `…`, `①` and `½`."""
    return _WIDE_OR_NARROW.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)


def clean_all(shown: Sequence[str]) -> list[Cleaned]:
    """Clean a programme's cues. Narration that one opens lasts until another closes it."""
    cleaned, inside = [], False
    for text in shown:
        japanese = bool(JAPANESE.search(text))
        readings = tuple((word, kana) for word, kana in _READING.findall(text))
        text, dashes = _DASH.subn("", _READING.sub(r"\1", text)) if japanese else (text, 0)
        said = clean(text)
        brackets = re.findall("[<＜〈>＞〉]", text) if japanese else []
        inside = inside or (bool(brackets) and brackets[0] in "<＜〈")
        narration = inside or bool(_NARRATOR.fullmatch(said.speaker))
        closed = bool(brackets) and inside and brackets[-1] in ">＞〉"
        inside = inside and not closed
        continues = said.continues or (bool(dashes) and not _ENDS_POLITELY.search(said.text))
        cleaned.append(Cleaned(said.text, said.speaker, continues, narration, readings, closed))
    return cleaned


def clean(shown: str) -> Cleaned:
    """Clean a cue's lines, already free of its format's markup.

    Lines are joined, so a line break in the result means that another person starts to speak.
    """
    if not _MARKED.search(shown):
        return Cleaned(shown.strip())
    shown = _without_wrappers(_GLYPHS.sub("", shown)).strip()
    if _ASIDE.fullmatch(shown):
        return Cleaned("")
    text, first_speaker, speaker, continues = "", "", "", False
    japanese = JAPANESE.search(shown)
    for line in _TURN_INSIDE.sub("\n", _SOUND.sub("", shown)).splitlines():
        line, arrows = _ARROW.subn("", line.strip())
        line, named = _without_speaker(line)
        speaker = named or speaker  # A name may have a line to itself.
        line = " ".join(normal_width(_without_narration_brackets(line) if japanese else line).split())
        if not line:
            continues = continues or bool(arrows)
            continue
        if not text:
            text, first_speaker = line, speaker
        elif speaker and not continues:
            text += "\n" + line
        elif _ENDS_POLITELY.search(text[-8:]) and not _STARTS_RUNNING_ON.match(line):
            text += " " + line
        else:
            text += separator(text, line) + line
        speaker, continues = "", bool(arrows)
    return Cleaned(unicodedata.normalize("NFC", text), first_speaker, continues)


def _without_wrappers(text: str) -> str:
    doubled = "((" in text or "（（" in text
    text = _WRAPPERS.sub("", text)
    unopened = text.count(")") + text.count("）") - text.count("(") - text.count("（")
    return re.sub(r"[)）]{2}", "", text) if doubled or unopened > 1 else text


def _without_speaker(line: str) -> tuple[str, str]:
    """Return the words and who says them: a name, `?` for someone unnamed, or nothing where the line does not say."""
    speaker = ""
    opening = line[0] if line.startswith(("＜", "<")) else ""
    line = line[len(opening) :]
    while mark := _SPEAKER.match(line):
        if speaker and mark.lastgroup != "bracketed":
            break
        speaker = speaker or normal_width(mark[mark.lastgroup].strip() if mark.lastgroup else "?")
        line = line[mark.end() :].lstrip()
    return opening + line, speaker


def _without_narration_brackets(line: str) -> str:
    """A pair may span several screens, so each bracket is judged by where it stands in its line."""
    line = line.strip()
    if re.search(r"</?[a-z][ -;=]*>", line):
        return line  # HTML that someone left in, and not narration
    line = re.sub(r"(?:^|(?<=[。｡！？!?＞>\s]))[＜<](?!\s?\d+$)|[＞>](?=$|[。｡＜<])|(?<=[。｡！？!?])[＞>]", "", line)
    line = _without_unpaired(line, "＜<", "＞>")
    if re.fullmatch(r"[\[［](?:[^\[\]［］]|\[[^\[\]]*\])*[\]］][。｡]?", line):
        line = re.sub(r"^.|[\]］](?=[。｡]?$)", "", line)
    return _without_unpaired(line, "[［", "]］")


def _without_unpaired(line: str, opening: str, closing: str) -> str:
    surplus = sum(map(line.count, opening)) - sum(map(line.count, closing))
    if surplus > 0 and line[0] in opening:
        return line[1:]
    if surplus < 0:
        return re.sub(rf"[{re.escape(closing)}](?=[。｡]?$)", "", line)
    return line
