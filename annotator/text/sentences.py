"""Joining cues into sentences.

A file that uses sentence punctuation or continuation arrows is joined by them. In Japanese with neither, grammar
decides. Offsets count code points in a cue's cleaned text, and ends are exclusive.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from annotator.text import grammar
from annotator.text.cleaning import Shown, Turn, is_punctuated
from annotator.text.grammar import CLOSING_QUOTES, Ending, Opening
from annotator.text.japanese import JAPANESE, separator
from annotator.text.marks import UNNAMED
from annotator.text.readings import Readings

# In seconds. Without an arrow, nothing runs on across a longer silence.
LONGEST_PAUSE = 10.0
# In seconds. After a longer silence, words that could have ended their sentence did.
BREATH = 1.2
# In code points. A stretch that nothing has ended by then ends with its cue.
LONGEST_SENTENCE = 600

_STOP = re.compile(r"""[。!?‼⁉]+[」』〞〟)"”’']*|\.+["”’')]*(?= |$)|\n|[「『〝]|[」』〞〟]""")
_QUOTED = re.compile(r"と|って|など|[、,]")
_AFTER_A_QUOTE = re.compile(r" ?(?:[とのがをはにもで、]|って|など|なんて|みたい)")
_ONE_QUOTATION = re.compile("[「『“〝][^「“〝]*[」』”〞〟]")
# As in どうなの? 恋愛は, where the end of the question has been put after it.
_AFTERTHOUGHT = re.compile(r"[!?] [^\s!?、]{1,6}$")
_ABBREVIATION = re.compile(r"(?:\b(?:(?i:Mrs?|Ms|Dr|Prof|Mt|Jr|Sr|vs)|St|ST|No|e\.g|i\.e)|\b[A-HJ-Z])$")


class TimedText(Shown, Protocol):
    @property
    def continues(self) -> bool: ...
    @property
    def narration(self) -> bool: ...
    @property
    def readings(self) -> Readings: ...
    @property
    def closed(self) -> bool: ...
    @property
    def turns(self) -> tuple[Turn, ...]: ...


class JoinedSentence(NamedTuple):
    """`speaker` is a name, or empty where it is not known. `readings` are words as written, each with its kana."""

    first_cue: int
    start_offset: int
    last_cue: int
    end_offset: int
    text: str
    start: float
    end: float
    speaker: str = ""
    narration: bool = False
    readings: Readings = ()


def span_text(texts: Sequence[str], start_offset: int, end_offset: int) -> str:
    """The text from `start_offset` in the first of these cue texts to `end_offset` in the last, on one line."""
    pieces = list(texts)
    pieces[-1] = pieces[-1][:end_offset]
    pieces[0] = pieces[0][start_offset:]
    joined = ""
    for piece in pieces:
        joined += separator(joined, piece) + piece
    return joined.replace("\n", " ").strip()


def split_sentences(text: str) -> list[str]:
    """Split a passage at its sentence punctuation."""
    sentences, start = [], 0
    for end, following in _with_next_starts(text, list(_punctuation(text, "", False))):
        sentences.append(text[start:end])
        start = following
    return [*sentences, text[start:]] if text[start:].strip() else sentences


class _Style(NamedTuple):
    """How a file shows that a sentence goes on."""

    japanese: bool
    punctuated: bool
    arrows: bool  # or dashes
    # An arrow says only that the same person goes on, and most sentences that run on have none.
    loose: bool
    labelled: bool


def _style(cues: Sequence[TimedText]) -> _Style:
    texts = [cue.text for cue in cues]
    punctuated = is_punctuated(texts)
    marked = [cue.text for cue in cues if cue.continues]
    loose = not punctuated and sum(grammar.ending(text) == Ending.FINAL for text in marked) * 12 > len(marked)
    return _Style(
        japanese=sum(1 for text in texts if JAPANESE.search(text)) * 4 > len(texts),
        punctuated=punctuated,
        arrows=len(marked) * 50 > len(texts),
        loose=loose,
        labelled=sum(bool(cue.speaker) for cue in cues) > max(2, len(cues) / 10),
    )


def join_cues(cues: Sequence[TimedText]) -> list[JoinedSentence]:
    """One programme's sentences, which take their times from their first and last cues. Cues are in reading order."""
    spoken = [index for index, cue in enumerate(cues) if cue.text]
    style = _style([cues[index] for index in spoken])
    sentences = []
    first, start_offset, so_far, speaker, narration, quoted = -1, 0, "", "", False, False

    def close(last: int, end_offset: int) -> None:
        within = cues[first : last + 1]
        if first == last:
            text, end = cues[last].text[start_offset:end_offset], cues[last].end
        else:
            text = span_text([cue.text for cue in within], start_offset, end_offset)
            end = max(cue.end for cue in within)
        found = [pair for cue in within for pair in cue.readings if pair[0] in text]
        readings = tuple(dict.fromkeys(found)) if found else ()
        start = cues[first].start
        sentences.append(
            JoinedSentence(first, start_offset, last, end_offset, text, start, end, speaker, narration, readings)
        )

    for position, index in enumerate(spoken):
        cue = cues[index]
        later = [cues[each] for each in spoken[position + 1 : position + 4]]
        named = cue.speaker if cue.speaker != UNNAMED else ""
        if first < 0:
            first, start_offset, so_far, speaker, narration, quoted = index, 0, "", named, cue.narration, False
        speaker, narration = speaker or named, narration or cue.narration
        stopped = False
        for end_offset, next_offset in _stops(cue, later, style, quoted):
            if next_offset == len(cue.text):
                stopped = True
                continue
            close(index, end_offset)
            first, start_offset, so_far = index, next_offset, ""
            turn = next((turn for turn in reversed(cue.turns) if turn.offset <= next_offset), None)
            speaker, narration = turn[1:] if turn else (speaker, cue.narration)
        so_far += cue.text[start_offset if first == index else 0 :]
        quoted = so_far.count("「") > so_far.count("」")
        if (
            not later
            or len(so_far) > LONGEST_SENTENCE
            or _another_voice(cue, later[0], speaker, narration, style)
            or not _runs_on(so_far, cue, later[0], style, stopped)
        ):
            close(index, len(cue.text))
            first = -1
    return sentences


def _another_voice(cue: TimedText, following: TimedText, speaker: str, narration: bool, style: _Style) -> bool:
    if following.speaker in ("", UNNAMED, speaker):
        if following.narration != narration and (cue.closed or following.narration):
            return True
        return following.speaker == UNNAMED and not cue.continues
    if speaker or cue.closed or (style.labelled and (cue.continues or not style.punctuated)):
        return True
    # A speaker's first mention may come in the middle of their sentence.
    return grammar.ends_politely(cue.text)


def _runs_on(so_far: str, cue: TimedText, following: TimedText, style: _Style, stopped: bool) -> bool:
    """Whether the sentence that has reached the end of a cue goes on in the next."""
    pause = following.start - cue.end
    if stopped:
        return cue.continues and so_far[-1] != "。" and grammar.quotes_what_went_before(following.text)
    if cue.continues:
        return not style.japanese or _runs_on_by_its_arrow(so_far, following, style, pause)
    if pause > LONGEST_PAUSE:
        return False
    if not style.japanese:
        return style.punctuated or so_far[-1] in "、,"
    if so_far[-1] in CLOSING_QUOTES:
        return not cue.closed and pause < BREATH and _follows_a_quote(following.text)
    if cue.closed:
        # Some stations close the brackets on every screen.
        return following.closed and pause < BREATH and not style.arrows and grammar.ending(so_far) == Ending.OPEN
    if style.punctuated:
        # With neither its arrow nor its full stop, a cue has lost one of them.
        if so_far[-1] == "。" or not grammar.ends_politely(so_far):
            return True
        return not style.arrows and grammar.opening(following.text) == Opening.BOUND
    if _AFTERTHOUGHT.search(cue.text):
        return False
    if style.arrows and not style.loose:
        # Captions of unscripted talk, which name their speakers, leave out some of their arrows.
        talk = style.labelled and pause < BREATH / 3 and grammar.ending(so_far) == Ending.OPEN
        return so_far[-1] in "、," or (talk and _runs_on_by_grammar(so_far, following, pause))
    return _runs_on_by_grammar(so_far, following, pause)


def _follows_a_quote(text: str) -> bool:
    return bool(_AFTER_A_QUOTE.match(text)) and (text.startswith("みたい") or grammar.opening(text) == Opening.BOUND)


def _runs_on_by_its_arrow(so_far: str, following: TimedText, style: _Style, pause: float) -> bool:
    if _ONE_QUOTATION.fullmatch(so_far) and following.text[0] in "「『“〝":
        return grammar.ending(so_far) in (Ending.OPEN, Ending.CLAUSE)
    if not style.loose or so_far[-1] == "…":
        return True
    end, start = grammar.ending(so_far), grammar.opening(following.text)
    if end == Ending.OPEN or start == Opening.BOUND:
        return True
    if end == Ending.FINAL or start in (Opening.CONNECTIVE, Opening.REPLY):
        return end == Ending.CLAUSE and not following.text.startswith(("ですから", "だから"))
    if end == Ending.PLAIN:
        return following.narration or grammar.describes(so_far, following.text)
    if end == Ending.NOUN and "は" not in so_far and grammar.is_a_name(following.text):
        return True
    # A date, or what leads up to a name, is short or is followed at once by a noun.
    leads_in = len(so_far) < 8 or (start == Opening.NOUN and "は" not in so_far and so_far[-1] not in CLOSING_QUOTES)
    return end == Ending.CLAUSE or (leads_in and pause < BREATH / 3)


def _runs_on_by_grammar(so_far: str, following: TimedText, pause: float) -> bool:
    if so_far[-1] in "、,":
        return True
    end = grammar.ending(so_far)
    if pause < BREATH and end != Ending.OPEN and grammar.quotes_what_went_before(following.text):
        return True
    if end in (Ending.FINAL, Ending.NOUN) or pause < -0.1:  # Captions that share the screen are not one sentence.
        return False
    if end == Ending.PLAIN:
        return pause < BREATH and grammar.describes(so_far, following.text)
    longest = LONGEST_PAUSE / 2 if following.narration else BREATH if end == Ending.CLAUSE else 2 * BREATH
    return pause < longest and grammar.opening(following.text) != Opening.REPLY


def _stops(cue: TimedText, later: Sequence[TimedText], style: _Style, quoted: bool) -> Iterator[tuple[int, int]]:
    """Where sentences end within one cue, each with the offset at which the next one starts."""
    text = cue.text
    following = later[0].text if later else ""
    if quoted or "「" in text:
        following = "".join(each.text for each in later)
    ends = list(_punctuation(text, following, quoted))
    ends += [len(text[: turn.offset].rstrip()) for turn in cue.turns]
    if style.japanese and not style.punctuated:
        # A file that marks every sentence that runs on is edited text, and has a space between two sentences.
        unspaced = style.loose or not style.arrows
        polite = grammar.polite_ends(text)
        ends += [end for end in polite if (unspaced or text[end] == " ") and not _is_quoted(text[:end])]
    return _with_next_starts(text, sorted(ends))


def _is_quoted(before: str) -> bool:
    return sum(map(before.count, "「『“〝")) > sum(map(before.count, CLOSING_QUOTES))


def _with_next_starts(text: str, ends: list[int]) -> Iterator[tuple[int, int]]:
    previous = 0
    for end in ends:
        if end > previous:
            previous = len(text) - len(text[end:].lstrip()) if text[end : end + 1].isspace() else end
            yield end, previous


def _stays_whole(rest: str, following: str) -> bool:
    """A quotation is not split if it closes in its cue, or soon after and in the middle of a sentence."""
    if re.search("[」』〞〟]", rest[:200]):
        return True
    closing = re.match("[^「」\n]*」", following)
    return closing is not None and bool(_AFTER_A_QUOTE.match(following, closing.end()))


def _punctuation(text: str, following: str, quoted: bool) -> Iterator[int]:
    quoted = quoted and _stays_whole(text, following)
    for stop in _STOP.finditer(text):
        mark, end = stop[0], stop.end()
        after = text[end : end + 4].lstrip() or following[:3]
        if mark in "「『〝":
            quoted = _stays_whole(text[end:], following)
        elif mark in "」』〞〟":
            quoted = False
        elif mark == "\n":
            quoted = False
            yield stop.start()
        elif mark[0] == ".":
            abbreviated = mark == "." and _ABBREVIATION.search(text[max(0, end - 7) : end - 1])
            trails_off = mark.startswith("..") or end < len(text)
            if not abbreviated and not (trails_off and (after[:1].islower() or after[:1] == ".")):
                yield end
        elif mark[-1] in "。!?‼⁉":
            # 「本当?」 has its own branch; this is 本当?と聞く, a quotation's inner full stop, or an address.
            inside = mark[-1] != "。" and end < len(text) and (_QUOTED.match(after) or text[end].isascii())
            if not quoted and (not inside or (text[end] == " " and not after[:1].islower())):
                yield end
        else:
            quoted = False
            if not _QUOTED.match(after) and not (end < len(text) and after[:1].islower()):
                yield end
