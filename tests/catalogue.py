"""Finds the messages that have no Japanese yet. `python -m tests.catalogue PATH...` prints them as `.po` entries."""

import ast
import io
import json
import sys
from pathlib import Path

from babel.messages.extract import extract
from django.utils.translation.template import templatize

from togaki.translations import read_catalogue

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ["togaki", "annotator", "classifier", "rewriter", "templates"]
# Function name: the position of the message among its arguments.
MARKERS = dict.fromkeys(["_", "gettext", "gettext_lazy", "gettext_noop", "ngettext", "ngettext_lazy"], 0)
MARKERS |= dict.fromkeys(["InputError", "Message", "log", "measure"], 0) | {"audit": 2}


def python_messages(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call):
            name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
            texts = [getattr(argument, "value", None) for argument in node.args]
            if name in ("pgettext", "pgettext_lazy"):
                yield texts[0], texts[1]
            elif name in MARKERS and len(texts) > MARKERS[name] and isinstance(texts[MARKERS[name]], str):
                yield None, texts[MARKERS[name]]


def template_messages(source):
    # Django turns a template into calls among filler; without indentation Babel can read that as Python.
    calls = "\n".join(line.lstrip() for line in templatize(source).splitlines())
    for _, message, _, context in extract("python", io.BytesIO(calls.encode())):
        yield context, message if isinstance(message, str) else message[0]


def messages(paths=SOURCES):
    """Each (context, text) in these folders or files, once."""
    found = {}
    for path in (ROOT / name for name in paths):
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if reader := {".py": python_messages, ".html": template_messages}.get(file.suffix):
                found |= dict.fromkeys(reader(file.read_text(encoding="utf-8")))
    return list(found)


def japanese():
    return read_catalogue(ROOT / "togaki" / "locale" / "ja")


def untranslated(paths=SOURCES):
    catalogue = japanese()
    return [
        (context, text) for context, text in messages(paths) if not getattr(catalogue.get(text, context), "string", "")
    ]


if __name__ == "__main__":
    from django.conf import settings

    settings.configure()
    for context, text in untranslated(sys.argv[1:] or SOURCES):
        if context:
            print("msgctxt", json.dumps(context, ensure_ascii=False))
        print(f'msgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""\n')
