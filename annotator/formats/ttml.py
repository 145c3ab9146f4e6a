"""TTML, with its profiles IMSC and ARIB-TTML. Each paragraph is a cue."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from annotator.formats import limits
from annotator.formats.events import Event, Run
from annotator.formats.records import Document
from annotator.formats.screens import to_cues
from annotator.formats.timecodes import FrameRate
from annotator.text.japanese import JAPANESE
from annotator.text.messages import InputError, Message

_CLOCK = re.compile(r"(\d{1,12}):(\d\d?):(\d\d?(?:[.,]\d{1,12})?)(?:[:;](\d{1,3})(?:\.(\d{1,3}))?)?")
_OFFSET = re.compile(r"(\d{1,18}(?:\.\d{1,18})?) ?(h|ms|m|s|f|t|)")
_LENGTH = re.compile(r"(\d{1,6}(?:\.\d+)?)(px|%|em|c|r[hw])")
# The picture's height in pixels where the file does not give it, for ARIB and for the rest.
_ARIB_HEIGHT, _HEIGHT = 2160.0, 1080.0
_CONTENT = ("body", "div", "p", "span", "br")


@dataclass(slots=True)
class Node:
    """An element. Names are without their namespaces, which differ between the drafts and profiles in use."""

    name: str
    attributes: dict[str, str]
    line: int
    children: list["Node | str"] = field(default_factory=list)
    begin: float = 0.0
    end: float = math.inf

    def elements(self) -> list["Node"]:
        return [child for child in self.children if isinstance(child, Node)]


def read_ttml(text: str, document: Document) -> None:
    root = parse_xml(text, document.name)
    if root.name != "tt":
        raise InputError("This XML is not TTML: its root is not <tt>.", file=document.name, line=root.line)
    reader = _Reader(root, document)
    if reader.smpte and not reader.drops_as_pal and 1 <= reader.frame_rate <= 240:
        document.timecode_rate = FrameRate.of(reader.frame_rate, bool(reader.dropped))
    for body in root.elements():
        if body.name == "body":
            reader.resolve_times(body, 0.0)
            reader.collect(body, math.inf, reader.units["c"], {})
    document.programmes[""] = to_cues(reader.events, document, painted=reader.arib)


def parse_xml(text: str, name: str) -> Node:
    limits.check_count(name, text.count("<") // 20)
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    stack = [Node("", {}, 0)]
    skipped = text[: len(text) - len(text.lstrip())].count("\n")

    def start(tag: str, attributes: dict[str, str]) -> None:
        line = parser.CurrentLineNumber + skipped
        if len(stack) > limits.NESTING:
            raise limits.too_deep(name, line)
        # ARIB's `ruby` names the element that this one annotates, where IMSC's names a role.
        local = {
            ("annotates" if key.endswith(" ruby") and "arib" in key else key.split()[-1]): value
            for key, value in attributes.items()
        }
        node = Node(tag.split()[-1], local, line)
        stack[-1].children.append(node)
        stack.append(node)

    def refuse_entities(*_: object) -> None:
        raise InputError("XML entities may not be declared.", file=name, line=parser.CurrentLineNumber + skipped)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.CharacterDataHandler = lambda characters: stack[-1].children.append(characters)
    parser.EntityDeclHandler = refuse_entities
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise InputError(
            "This is not valid XML (%(cause)s).", cause=cause, file=name, line=error.lineno + skipped
        ) from None
    root = stack[0].elements()[0]
    root.attributes["arib"] = "yes" if "arib.or.jp" in text[:4000] else ""
    return root


class _Reader:
    def __init__(self, root: Node, document: Document) -> None:
        self.document = document
        self.events: list[Event] = []
        self.arib = bool(root.attributes["arib"])
        self.preserve = root.attributes.get("space", "")
        self.nominal_rate = self._parameter(root, "frameRate", 30)
        self.frame_rate = self.nominal_rate * self._parameter(root, "frameRateMultiplier", 1)
        self.subframes = self._parameter(root, "subFrameRate", 1)
        ticks = self.frame_rate * self.subframes if "frameRate" in root.attributes else 1
        self.tick_rate = self._parameter(root, "tickRate", ticks)
        self.smpte = root.attributes.get("timeBase") == "smpte"
        self.dropped = round(self.nominal_rate) // 15 if root.attributes.get("dropMode") == "dropNTSC" else 0
        self.drops_as_pal = root.attributes.get("dropMode") == "dropPAL"
        extent = [float(value) for value, unit in _LENGTH.findall(root.attributes.get("extent", "")) if unit == "px"]
        height = extent[1] if extent[1:] and extent[1] else _ARIB_HEIGHT if self.arib else _HEIGHT
        rows = re.fullmatch(r"\s*\d+\s+([1-9]\d{0,3})\s*", root.attributes.get("cellResolution", ""))
        # Text is one cell high unless it is given a size.
        self.units = {"px": 1, "c": height / int(rows[1] if rows else 15), "rh": height / 100, "rw": height / 56.25}
        self.definitions: dict[str, dict[str, str]] = {}
        for head in root.elements():
            if head.name == "head":
                self._define(
                    [
                        each
                        for each in _descendants(head)
                        if each.name in ("style", "region") and "id" in each.attributes
                    ]
                )

    def _parameter(self, root: Node, name: str, default: float) -> float:
        value = root.attributes.get(name)
        if value is None:
            return default
        match = re.fullmatch(r"\s*([1-9]\d{0,11}(?:\.\d{1,6})?)(?:[\s:/]+([1-9]\d{0,8}))?\s*", value)
        if not match:
            raise InputError(
                '"%(field)s" must be a positive number.', field=name, file=self.document.name, line=root.line
            )
        return float(match[1]) / int(match[2] or 1)

    def _define(self, nodes: list[Node]) -> None:
        """A style may name one that is defined after it, so they are read again until none changes."""
        for _ in range(8):
            before = dict(self.definitions)
            for node in nodes:
                nested = {key: value for style in node.elements() for key, value in self._styled(style).items()}
                self.definitions[node.attributes["id"]] = nested | self._styled(node)
            if self.definitions == before:
                return

    def _styled(self, node: Node) -> dict[str, str]:
        """An element's attributes over those of the styles that it names."""
        merged: dict[str, str] = {}
        for name in node.attributes.get("style", "").split():
            merged |= self.definitions.get(name, {})
        return merged | node.attributes

    def _seconds(self, node: Node, attribute: str) -> float | None:
        value = node.attributes.get(attribute, "").strip()
        seconds = math.inf
        if not value or value == "indefinite":
            return None
        if clock := _CLOCK.fullmatch(value):
            minutes = int(clock[1]) * 60 + int(clock[2])
            seconds = minutes * 60 + float(clock[3].replace(",", "."))
            frames = int(clock[4] or 0) + int(clock[5] or 0) / self.subframes
            if self.smpte:
                frames += seconds * self.nominal_rate - self.dropped * (minutes - minutes // 10)
                frames -= 4 * (minutes // 2 - minutes // 20) * self.drops_as_pal
                seconds = 0
            seconds += frames / self.frame_rate
        elif offset := _OFFSET.fullmatch(value):
            unit = {"": 1, "h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": 1 / self.frame_rate, "t": 1 / self.tick_rate}
            seconds = float(offset[1]) * unit[offset[2]]
        if seconds == math.inf:
            raise InputError(
                '"%(value)s" is not a time, such as 00:01:23.500.',
                value=value[:40],
                file=self.document.name,
                line=node.line,
            )
        return limits.check_time(seconds, value, self.document.name, node.line)

    def resolve_times(self, node: Node, origin: float) -> None:
        """Times count from the parent's begin, or in a `seq` from the end of the element before."""
        node.begin = origin + (self._seconds(node, "begin") or 0)
        in_turn = node.attributes.get("timeContainer") == "seq"
        children = [child for child in node.elements() if child.name in _CONTENT and child.name != "br"]
        # Timecodes are labels on the picture, so they do not add up.
        cursor = 0 if self.smpte else node.begin
        for child in children:
            self.resolve_times(child, cursor if not self.smpte or "begin" in child.attributes else node.begin)
            cursor = child.end if in_turn else cursor
        end, duration = self._seconds(node, "end"), self._seconds(node, "dur")
        ends = ([] if end is None else [origin + end]) + ([] if duration is None else [node.begin + duration])
        only_children = children and not any(isinstance(child, str) and child.strip() for child in node.children)
        if ends:
            node.end = min(ends)
        elif only_children:
            node.end = max(child.end for child in children)
        if only_children and node.name in ("p", "span"):
            node.begin = min(child.begin for child in children)
            node.end = min(node.end, max(child.end for child in children))

    def collect(self, node: Node, until: float, size: float, inherited: dict[str, str]) -> None:
        own = self._styled(node)
        region = self.definitions.get(own.get("region", ""), {})
        size = self._font_size(own, self._font_size(region, size))
        style = inherited | {key: value for key, value in (region | own).items() if key in ("color", "origin", "space")}
        until = min(until, node.end)
        if node.name != "p":
            for child in node.elements():
                if child.name in ("div", "p"):
                    self.collect(child, until, size, style)
            if own.get("backgroundImage") or any(child.name == "image" for child in node.elements()):
                self.document.note(Message("A cue was left out, because it is a picture."), node.line)
        elif node.begin > limits.SECONDS:
            self.document.note(Message("A cue was left out, because the one before it never ends."), node.line)
        else:
            event = Event(round(node.begin, 6), round(until, 6), [], "", node.line, own.get("agent", ""))
            self._paint(node, event, size, style.get("color", ""), style.get("space", self.preserve) == "preserve")
            event.raw = event.text.strip()
            if any(not run.size for run in event.runs):
                event.readings = tuple(self._readings(node))
            origin = _LENGTH.findall(style.get("origin", ""))
            event.position = (float(origin[1][0]), float(origin[0][0])) if len(origin) == 2 else None
            event.clears = self.arib and not event.raw
            self.events.append(event)
            limits.check_count(self.document.name, len(self.events))

    def _paint(self, node: Node, event: Event, size: float, colour: str, preserve: bool) -> None:
        holds_ruby = self._styled(node).get("ruby", "").lower().endswith("container")
        for child in node.children:
            if isinstance(child, str):
                if child.strip():
                    event.colour = event.colour or (colour.lower() or "white" if size else "")
                elif holds_ruby:
                    continue
                event.runs.append(Run(child if preserve else _unwrapped(child, event), size))
            elif child.name == "br":
                event.runs.append(Run("\n", size or 1))
            elif child.name == "span":
                own = self._styled(child)
                ruby = own.get("ruby") in ("text", "textContainer", "delimiter") or "annotates" in own
                keeps = own["space"] == "preserve" if "space" in own else preserve
                self._paint(
                    child, event, 0 if ruby or not size else self._font_size(own, size), own.get("color", colour), keeps
                )

    def _font_size(self, style: dict[str, str], inherited: float) -> float:
        """The height, which is the second of two values."""
        if "annotates" in style or not inherited:
            return 0
        lengths = _LENGTH.findall(style.get("fontSize", ""))
        if not lengths:
            return inherited
        value, unit = lengths[-1]
        return float(value) * (self.units | {"%": inherited / 100, "em": inherited})[unit] or inherited

    def _readings(self, node: Node) -> Iterator[tuple[str, str]]:
        """IMSC puts a word and its ruby in one container, and ARIB's ruby names its word."""
        spans = list(_descendants(node))
        by_id = {span.attributes.get("id"): span for span in spans}
        for span in spans:
            own = self._styled(span)
            if word := by_id.get(own.get("annotates", "")):
                yield _words(word), _words(span)
            elif own.get("ruby") == "container":
                roles = [(self._styled(part).get("ruby"), _words(part)) for part in _descendants(span)]
                words, kana = ([text for role, text in roles if role == wanted] for wanted in ("base", "text"))
                yield from zip(words, kana, strict=False)


def _descendants(node: Node) -> Iterator[Node]:
    for child in node.elements():
        yield child
        yield from _descendants(child)


def _words(node: Node) -> str:
    return "".join(child.strip() if isinstance(child, str) else _words(child) for child in node.children)


def _unwrapped(text: str, event: Event) -> str:
    """Line breaks and indents in the XML are one space, or nothing within Japanese."""
    around = event.text + text
    japanese = 2 * len(JAPANESE.findall(around)) > len(re.findall("[A-Za-z]", around))
    return ("" if japanese else " ").join(re.split(r"\n[ \t\n]*", text))
