"""Files in two languages. The Japanese is the text, and its translation is taken out."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import replace

from annotator.formats.events import Event, Run
from annotator.text.japanese import KANA, KANJI

_WORDS = re.compile(r"[^\W\d_]{2}[,.!?]? [^\W\d_]|[가-힣]{2}|[a-z]{2}[.!?]")


def without_translation(screens: list[list[Event]]) -> list[Event]:
    """Take the translation out of the events' text, and return it."""
    events = [event for screen in screens for event in screen]
    lines = "\n".join(event.text for event in events).split("\n")
    japanese = sum(1 for line in lines if KANA.search(line))
    if not japanese:
        return []
    by_style = _drop_styles(events)
    return by_style + (_drop_lines(screens) if (len(lines) - japanese) * 8 > japanese else [])


def is_chinese(line: str) -> bool:
    """Kanji alone may be Japanese, unless one of them is not in use in Japan."""
    kanji = "".join(KANJI.findall(line))
    return not KANA.search(line) and (
        len(kanji.encode("cp932", "ignore")) < 2 * len(kanji) or bool(re.search("[這們嗎沒麼吧呢來說對會]", kanji))
    )


def _drop_styles(events: list[Event]) -> list[Event]:
    """A style that has next to no kana, and is mostly shown along with Japanese, holds the translation."""
    styles = defaultdict(list)
    for event in events:
        if event.style and event.text.strip():
            styles[event.style].append(event)
    foreign = {
        style
        for style, written in styles.items()
        if sum(bool(KANA.search(event.text)) for event in written) * 10 < len(written)
        and sum(_is_foreign(event.text) for event in written) * 2 > len(written) > 1
    }
    japanese = [event for event in events if event.style not in foreign and event.text.strip()] if foreign else []
    dropped: list[Event] = []
    for style in sorted(foreign):
        pairs = []
        for event in styles[style]:
            middle = (event.start + event.end) / 2
            at = bisect_right(japanese, middle, key=lambda each: each.start)
            pairs += [(event, each) for each in japanese[max(0, at - 3) : at] if each.end > middle][-1:]
        if len(pairs) > 0.7 * len(styles[style]):
            for event, original in pairs:
                original.raw += "\n" + event.raw
            for event in styles[style]:
                dropped.append(replace(event))
                event.runs, event.clears = [], True
    return dropped


def _is_foreign(line: str) -> bool:
    return is_chinese(line) if KANJI.search(line) else not KANA.search(line) and bool(_WORDS.search(line))


def _drop_lines(screens: list[list[Event]]) -> list[Event]:
    """Where most screens have a foreign line beside their Japanese, it is always on the same side."""
    shown = [[line for event in screen for line in event.text.split("\n") if line.strip()] for screen in screens]
    japanese = [lines for lines in shown if any(KANA.search(line) for line in lines)]
    sides = Counter(
        (side, is_chinese(lines[side])) for lines in japanese for side in (0, -1) if _is_foreign(lines[side])
    )
    if not sides:
        return []
    (side, chinese), sure = sides.most_common(1)[0]
    # Many lines of Chinese in traditional characters have none that Japanese lacks.
    count = sum(not KANA.search(lines[side]) for lines in japanese) if chinese and sure * 6 > len(japanese) else sure
    if count < 2 or count * 2 <= len(japanese):
        return []
    dropped = []
    for screen, lines in zip(screens, shown, strict=True):
        inward = lines[::-1] if side else lines
        translation: list[str] = []
        for line in inward[:-1]:
            # Kanji that may be either language are the translation only in its usual place.
            unsure = KANJI.search(line) and not (chinese and (not translation or is_chinese(line)))
            if KANA.search(line) or unsure:
                break
            translation.append(line)
        if translation and any(KANA.search(line) or KANJI.search(line) for line in inward[len(translation) :]):
            words = "\n".join(translation[:: -1 if side else 1])
            dropped.append(Event(screen[0].start, screen[0].end, [Run(words)], words, screen[0].line))
            for event in screen[::-1] if side else screen:
                kept = []
                for line in event.text.split("\n")[:: -1 if side else 1]:
                    if line in translation:
                        translation.remove(line)
                    else:
                        kept.append(line)
                event.runs = [Run("\n".join(kept[:: -1 if side else 1]))]
    return dropped
