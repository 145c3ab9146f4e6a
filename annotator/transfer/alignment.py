"""Where the words of one version of a text stand in another. Only letters and digits are compared."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from annotator.transfer.anchors import Span, Transcript

# How alike a passage must stay for work to follow it: twice the shared letters, over the letters of both.
ALIKE = 0.7
# Cleaning takes readings and speakers' names out of the same cues, and those can be most of a short passage.
ALIKE_WHEN_CLEANED = 0.2
# The share of the longer text that two files have in common, if they are plainly one text: alone, and if most
# of their cues also keep their times.
SAME_TEXT, SAME_TEXT_ON_TIME = 0.85, 0.6
FEWEST_SHARED = 20
# difflib is quadratic on letters, so texts whose lengths multiply to more are first anchored by runs of letters.
MOST_BY_LETTER = 100_000
MOST_ADDED_AT_AN_EDGE = 12


class Block(NamedTuple):
    old: int
    new: int
    size: int


class Match(NamedTuple):
    """A passage's stretch of the new letters, and how many of its own letters are unmatched at each end."""

    score: float
    start: int = 0
    end: int = 0
    head: int = 0
    tail: int = 0


def _run_length(text: str) -> int:
    """So many letters seldom recur by chance."""
    return 12 if text[:200].isascii() else 5


def _by_letter(old: str, new: str, old_at: int = 0, new_at: int = 0) -> list[Block]:
    if not 0 < len(old) * len(new) <= MOST_BY_LETTER:
        return []
    found = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()[:-1]
    return [Block(old_at + first, new_at + second, size) for first, second, size in found]


def matching_blocks(old: str, new: str) -> list[Block]:
    """The stretches that two texts share, in the order of both."""
    if old == new:
        return [Block(0, 0, len(old))] if old else []
    if len(old) * len(new) <= MOST_BY_LETTER:
        return _by_letter(old, new)
    length = _run_length(old)
    old_runs, new_runs = ([text[at : at + length] for at in range(len(text) - length + 1)] for text in (old, new))
    blocks, old_at, new_at = [], 0, 0
    for first, second, count in SequenceMatcher(None, old_runs, new_runs).get_matching_blocks()[:-1]:
        overlap = max(old_at - first, new_at - second, 0)
        anchor = Block(first + overlap, second + overlap, count + length - 1 - overlap)
        blocks += [*_by_letter(old[old_at : anchor.old], new[new_at : anchor.new], old_at, new_at), anchor]
        old_at, new_at = anchor.old + anchor.size, anchor.new + anchor.size
    return blocks + _by_letter(old[old_at:], new[new_at:], old_at, new_at)


def follow_range(old: str, new: str, start: int, end: int) -> tuple[int, int]:
    """Where some characters of a short text stand in its new version. The range is empty if they are gone."""
    found: list[int] = []
    for _, first, stop, new_first, new_stop in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if max(first, start) < min(stop, end) and new_first < new_stop:
            head, tail = max(start - first, 0), max(stop - end, 0)
            found += [min(new_first + head, new_stop), max(new_stop - tail, min(new_first + head, new_stop))]
    return (found[0], found[-1]) if found else (0, 0)


def follow_links(old: str, new: str, links: list[list[list[int]]]) -> list[list[list[int]]]:
    """Each sentence's ranges of a caption, in its new version."""
    if old == new:
        return links
    ranges = [[follow_range(old, new, *each) for each in sentence] for sentence in links]
    return [[[start, end] for start, end in sentence if start < end] for sentence in ranges]


def _best(blocks: list[Block], start: int, end: int) -> Match:
    """The run of these blocks that is most like the old letters from `start` to `end`."""
    best = Match(0)
    for at, first in enumerate(blocks):
        shared = 0
        for last in blocks[at:]:
            shared, stop = shared + last.size, last.new + last.size
            score = 2 * shared / (end - start + stop - first.new)
            if score > best.score:
                best = Match(score, first.new, stop, first.old - start, end - last.old - last.size)
    return best


class Alignment:
    """`cleaned` says that `new` is `old` cleaned again, so that whatever is at the same time is the same."""

    def __init__(self, old: Transcript, new: Transcript, *, cleaned: bool = False) -> None:
        self.old, self.new, self.cleaned = old, new, cleaned

    @cached_property
    def blocks(self) -> list[Block]:
        return matching_blocks(self.old.words, self.new.words)

    @cached_property
    def _fresh(self) -> bytearray:
        """For each new letter, 1 if the old text lacks it."""
        fresh = bytearray(b"\1" * len(self.new.words))
        for block in self.blocks:
            fresh[block.new : block.new + block.size] = bytes(block.size)
        return fresh

    @property
    def adds_text(self) -> bool:
        """Whether the new text has more than a mended letter here and there. Two letters can be a name."""
        return b"\1\1" in self._fresh

    @property
    def shared(self) -> int:
        """Letters in common, but for those that match by chance."""
        least = min(_run_length(self.old.words) // 2, len(self.old.words))
        return sum(block.size for block in self.blocks if block.size >= least)

    def is_same_text(self, *, by_times_too: bool = True) -> bool:
        """Whether the new text is plainly the old one corrected."""
        old, new = self.old, self.new
        lengths = sorted([len(old.words), len(new.words)])
        if old.words == new.words:
            return True
        if lengths[0] < SAME_TEXT_ON_TIME * lengths[1]:
            return False
        if self.shared >= max(SAME_TEXT * lengths[1], FEWEST_SHARED):
            return True
        shifts = Counter(
            round((new.cues[after].start or 0) - (old.cues[before].start or 0), 3)
            for before, after in self.pairs.items()
        )
        shift = max(shifts, key=shifts.__getitem__, default=0)
        unmoved = {round(start + shift, 2) for start in old.starts} & {round(start, 2) for start in new.starts}
        on_time = 2 * len(unmoved) >= max(len(old.cues), len(new.cues))
        return by_times_too and on_time and self.shared >= SAME_TEXT_ON_TIME * lengths[1]

    def _within(self, start: int, end: int) -> list[Block]:
        """The blocks, cut to these old letters."""
        blocks = self.blocks
        first = bisect_right(blocks, start, key=lambda block: block.old + block.size)
        cut = []
        for old, new, size in blocks[first : bisect_left(blocks, end, key=lambda block: block.old)]:
            skipped = max(start - old, 0)
            cut.append(Block(old + skipped, new + skipped, min(old + size, end) - old - skipped))
        return cut if start < end else []

    @cached_property
    def pairs(self) -> dict[int, int]:
        """Each old cue that is still there, perhaps slightly changed, with its new index."""
        old, new = self.old.cues, self.new.cues
        pairs: dict[int, int] = {}

        def pair_by(*fields: str, alike: bool = False) -> None:
            taken, free = set(pairs.values()), defaultdict[tuple[object, ...], deque[int]](deque)
            for at, cue in enumerate(new):
                if at not in taken and getattr(cue, fields[0]):
                    free[tuple(getattr(cue, name) for name in fields)].append(at)
            for at, cue in enumerate(old):
                waiting = None if at in pairs else free.get(tuple(getattr(cue, name) for name in fields))
                if waiting and (not alike or SequenceMatcher(None, cue.text, new[waiting[0]].text).ratio() >= ALIKE):
                    pairs[at] = waiting.popleft()

        pair_by("text", "start", "external_id")
        pair_by("raw", "start")
        pair_by("external_id", alike=True)
        taken = set(pairs.values())
        for at in range(len(old)):
            letters = self.old.letters_of(at)
            if at not in pairs and (blocks := self._within(letters.start, letters.stop)):
                longest = max(blocks, key=lambda block: block.size)
                other = self.new.cue_at(longest.new + longest.size // 2)
                there = self.new.letters_of(other)
                shared = sum(max(0, min(one.new + one.size, there.stop) - max(one.new, there.start)) for one in blocks)
                if other not in taken and 2 * shared >= ALIKE * (len(letters) + len(there)):
                    pairs[at] = other
                    taken.add(other)
        pair_by("text")  # A cue may also have changed places.
        return pairs

    @cached_property
    def kept(self) -> dict[int, int]:
        """The pairs whose text is exactly the same."""
        return {old: new for old, new in self.pairs.items() if self.old.cues[old].text == self.new.cues[new].text}

    def follow(self, span: Span) -> Span | None:
        """Where a passage now stands, or None if its words are gone or have changed too much."""
        (first, start_offset), (last, end_offset) = span
        now = [self.kept.get(at) for at in range(first, last + 1)]
        if now[0] is not None and now == list(range(now[0], now[0] + len(now))):
            return Span((now[0], start_offset), (now[0] + last - first, end_offset))
        start, end = map(self.old.letters_before, span)
        if self.cleaned:
            return self._at_the_same_time(span, start, end)
        blocks = self._within(start, end)
        match = _best(blocks, start, end)
        if blocks and match.score < 1:  # Where lines repeat, the whole text may have matched the other one.
            match = max(match, self._around(start, end, match.start - match.head), key=lambda one: one.score)
        if match.score < ALIKE:
            match = max(self._elsewhere(start, end), key=lambda one: one.score, default=match)
        return self._widened(match, span) if match.score >= ALIKE else None

    def _at_the_same_time(self, span: Span, start: int, end: int) -> Span | None:
        began, ended = self.old.times(span)
        if (shown := self.new.on_screen(began or 0, max(ended or 0, (began or 0) + 0.001))) is None:
            return None
        match = self._among(start, end, *map(self.new.letters_before, shown))
        return self._widened(match, span) if match.score >= ALIKE_WHEN_CLEANED else shown

    def _among(self, start: int, end: int, first: int, stop: int) -> Match:
        """The best match for a passage among these new letters."""
        blocks = matching_blocks(self.old.words[start:end], self.new.words[first:stop])
        return _best([Block(start + old, first + new, size) for old, new, size in blocks], start, end)

    def _around(self, start: int, end: int, new_start: int) -> Match:
        """The best match for a passage, if it begins at about this new letter."""
        margin = (end - start) // 2 + 2
        return self._among(start, end, max(0, new_start - margin), new_start + end - start + margin)

    def _elsewhere(self, start: int, end: int) -> Iterator[Match]:
        """Matches out of order. Words that were there before too are another passage."""
        words = self.old.words
        length = min(_run_length(words), end - start)
        for at in dict.fromkeys([start, (start + end - length) // 2, end - length] if length > 0 else []):
            for found in islice(_occurrences(words[at : at + length], self.new.words), 20):
                match = self._around(start, end, found - (at - start))
                is_fresh = 2 * sum(self._fresh[match.start : match.end]) > match.end - match.start
                if match.score >= ALIKE and is_fresh:
                    yield match

    def _widened(self, match: Match, span: Span) -> Span:
        """Take in the new letters that replace a passage's first and last, or lengthen a sentence that it had whole."""
        old, new = self.old, self.new
        found = new.span_of(match.start, match.end)
        if not old.sentences or not new.sentences:
            return found
        ends = []
        for side, letter, unmatched, step in ((0, match.start, match.head, -1), (1, match.end, match.tail, 1)):
            was_in, is_in = (
                text.sentence_spans[text.sentence_at((point[0], point[1] - side))]
                for text, point in ((old, span[side]), (new, found[side]))
            )
            edge = new.letters_before(is_in[side])
            to_the_edge = self._fresh[edge:letter][::-1] if step < 0 else self._fresh[letter:edge]
            fresh = (to_the_edge + b"\0").index(0)
            lengthened = was_in[side] == span[side] and fresh == len(to_the_edge) <= unmatched + MOST_ADDED_AT_AN_EDGE
            ends.append(letter + step * (fresh if lengthened else min(fresh, unmatched)))
        return new.span_of(*ends)

    def cue_near(self, index: int) -> int:
        """The new cue that stands where an old one did."""
        if index in self.pairs:
            return self.pairs[index]
        letter = self.old.letters_of(index).start
        later = self.blocks[bisect_right(self.blocks, letter, key=lambda block: block.old + block.size) :][:1]
        return self.new.cue_at(later[0].new + max(letter - later[0].old, 0) if later else len(self.new.words))


def _occurrences(part: str, text: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)
