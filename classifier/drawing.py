"""Trees laid out for `classifier/tree.html`.

The root is at the right, and a node's last child is on its own row, so that Japanese reads in order from top left to
bottom right.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

FONT, ROW, HEIGHT, GAP, PADDING = 13, 30, 24, 14, 6
LONGEST_LABEL = 16


@dataclass
class Box:
    text: str
    tail: str = ""  # Function words, drawn lighter.
    classes: str = ""
    children: list["Box"] = field(default_factory=list)


def _width(text: str) -> int:
    return round(
        FONT
        * sum(1 if unicodedata.east_asian_width(letter) in "WFA" else 0.3 if letter == " " else 0.62 for letter in text)
    )


def _shorten(text: str) -> str:
    return text if len(text) <= LONGEST_LABEL else f"…{text[1 - LONGEST_LABEL :]}"


def lay_out(roots: Sequence[Box], title: str) -> dict[str, Any]:
    boxes: list[dict[str, Any]] = []
    lines: list[tuple[int, int, int, int]] = []
    row = 0
    # Last child first, so rows are counted up from the bottom, and x leftwards from the right edge.
    stack: list[tuple[Box, int, int | None, bool]] = [(root, 0, None, True) for root in roots]
    while stack:
        box, right, parent_row, new_row = stack.pop()
        row += new_row
        text, tail = _shorten(box.text), _shorten(box.tail)
        width = _width(f"{text} {tail}".strip()) + 2 * PADDING
        boxes.append(
            {"text": text, "tail": tail, "classes": box.classes, "x": right - width, "row": row, "width": width}
        )
        if parent_row is not None:
            lines.append((right, row, right + GAP, parent_row))
        stack += [(child, right - width - GAP, row, child is not box.children[-1]) for child in box.children]

    left = min((box["x"] for box in boxes), default=0) - 1

    def middle(of_row: int) -> int:
        return (row - of_row) * ROW + HEIGHT // 2 + 1

    for placed in boxes:
        placed["x"] -= left
        placed |= {"y": middle(placed["row"]) - HEIGHT // 2, "centre": placed["width"] // 2}
    path = "".join(f"M{x - left} {middle(y)}h{GAP // 2}V{middle(to_y)}H{to_x - left}" for x, y, to_x, to_y in lines)
    size = {"width": 1 - left, "height": middle(1) + HEIGHT // 2 + 1}
    return {"boxes": boxes[::-1], "path": path, "title": title, **size}


def _position(offset: int) -> str:
    return _("sentence") if offset == 0 else f"{_('sentence')} {offset:+}".replace("-", "−")


def draw_subtree(branches: Sequence[Any], key_label: str) -> dict[str, Any]:
    """From `explaining.readable`. Each sentence hangs from a box that gives its distance from the key's."""
    roots: dict[int, Box] = {}
    made: dict[tuple[Any, ...], Box] = {}
    spoken = []
    for offset, steps in branches:
        above, path = roots.setdefault(offset, Box(_position(offset), classes="top")), (offset,)
        for head, functions, skips in steps:
            path += (head, tuple(functions), skips)  # type: ignore[assignment]
            if path not in made:
                made[path] = Box(head, " ".join(functions), "key" if head.rstrip("〜") == key_label else "")
                above.children.append(Box("+", classes="gap", children=[made[path]]) if skips else made[path])
            above = made[path]
        spoken.append(" → ".join(head + "".join(words) + " → +" * skips for head, words, skips in reversed(steps)))
    return lay_out([roots[offset] for offset in sorted(roots)], "; ".join(spoken))


def draw_sentence(nodes: Sequence[Any], classes: Sequence[str]) -> dict[str, Any]:
    """From nodes as [text, parent, is the key]."""
    boxes = [
        Box(text, classes=f"{'key' * is_key} {more}")
        for (text, _parent, is_key), more in zip(nodes, classes, strict=True)
    ]
    for box, (_text, parent, _is_key) in zip(boxes, nodes, strict=True):
        if parent >= 0:
            boxes[parent].children.append(box)
    return lay_out(boxes[-1:], " ".join(node[0] for node in nodes))
