"""Each labelling page's keys. The list that `?` shows is drawn from here, and the page's script reads it from there."""

from typing import NamedTuple

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise


class Key(NamedTuple):
    command: str
    keys: tuple[str, ...]
    label: StrOrPromise


LABELS = [
    Key("positive", ("P",), _("Mark as positive")),
    Key("negative", ("N",), _("Mark as negative")),
    Key("unsure", ("U",), _("Mark as unsure")),
    Key("term", ("1–9",), _("Choose a proposed key term")),
    Key("select-term", ("T",), _("Select the key term in the text")),
]
PLAY = Key("play", ("Space",), _("Play or stop"))
COMMENT = Key("comment", ("C",), _("Write a comment"))
SKIP = Key("skip", ("X",), _("Skip, with a reason"))
UNDO = Key("undo", ("Z",), _("Undo"))
HELP = Key("help", ("?",), _("List the keys"))

TRANSCRIPT = [
    Key("down", ("↓", "J"), _("Next sentence")),
    Key("up", ("↑", "K"), _("Previous sentence")),
    Key("extend", ("→", "L", "Shift+↓"), _("Take in the next sentence")),
    Key("shrink", ("←", "H"), _("Let go of the last sentence")),
    Key("extend-up", ("Shift+↑",), _("Take in the previous sentence")),
    Key("shrink-down", ("W", "Shift+→"), _("Let go of the first sentence")),
    Key("forward", ("F",), _("Go to the next mark or hint")),
    Key("back", ("B",), _("Go to the previous mark or hint")),
    Key("first", ("Home",), _("First sentence")),
    Key("last", ("End",), _("Last sentence")),
    *LABELS,
    Key("another", ("A",), _("Add another mark here")),
    Key("edit", ("E", "Enter"), _("Edit the mark here, or save the edit")),
    Key("cancel", ("Esc",), _("Cancel the edit or the selection")),
    Key("remove", ("D", "Delete"), _("Remove the mark here")),
    UNDO,
    Key("category", ("G",), _("Next category")),
    Key("split", ("S",), _("Split the sentence")),
    Key("join", ("M",), _("Join with the next sentence")),
    PLAY,
    COMMENT,
    SKIP,
    Key("sign-off", ("O",), _("Sign off as fully marked")),
    HELP,
]
WRITES = {key.command for key in LABELS} | {"another", "edit", "remove", "undo", "split", "join", "skip", "sign-off"}
READING = [key for key in TRANSCRIPT if key.command not in WRITES]
QUICK = [*LABELS, UNDO, PLAY, COMMENT, SKIP, HELP]
# The cursor is in a text field here, so commands use Alt, or arrows while nothing has been written.
DESCRIBE = [
    Key("enter", ("Enter",), _("Next sentence; on an empty line, save")),
    Key("save", ("Ctrl+Enter",), _("Save")),
    Key("draft", ("→", "Alt+A"), _("Accept the draft")),
    Key("copy", ("↓", "Alt+V"), _("Start from the caption")),
    Key("none", ("←", "Alt+N"), _("Save as None")),
    Key("link", ("Alt+L",), _("Correct the sentence's links")),
    UNDO._replace(keys=("Alt+Z",)),
    PLAY._replace(keys=("Alt+P",)),
    COMMENT._replace(keys=("Alt+C",)),
    SKIP._replace(keys=("Alt+X",)),
    HELP,
]
