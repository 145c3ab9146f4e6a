"""The manual in `docs/`, as pages of the site, so that it can be read on a closed network."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.utils.translation import get_language
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt

# By the app that a page belongs to.
_GUIDES = {
    "labelling": "annotating",
    "teamwork": "teams",
    "projects": "teams",
    "review": "reviewing",
    "names": "reviewing",
    "exports": "reviewing",
    "media": "media",
    **dict.fromkeys(["runs", "classifier", "rewriter", "evaluation"], "training"),
}


def _files() -> dict[str, Path]:
    folder = settings.ASSETS / "docs"
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.suffix in (".md", ".png")}


def guide_for(request: HttpRequest) -> str:
    """The address of the guide to this page, in the reader's language."""
    name = f"{_GUIDES.get(request.resolver_match.app_name if request.resolver_match else '', 'tutorial')}.md"
    if get_language() == "ja":
        name = f"ja/{name}" if (settings.ASSETS / "docs/ja" / name).exists() else "ja/tutorial.md"
    return reverse("manual", args=[name])


def _html(text: str) -> str:
    """Headings get the ids that GitHub gives them, so that one link serves both."""
    markdown: Any = MarkdownIt("js-default")  # It shows any HTML as text.
    tokens = markdown.parse(text)
    for token, words in pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w -]", "", words.content.lower()).replace(" ", "-"))
    return str(markdown.renderer.render(tokens, markdown.options, {}))


@require_safe
def page(request: HttpRequest, name: str) -> HttpResponse:
    if (path := _files().get(name)) is None:
        raise Http404
    if path.suffix == ".png":
        return HttpResponse(path.read_bytes(), content_type="image/png")
    text = path.read_text(encoding="utf-8")
    context = {"title": text.partition("\n")[0].lstrip("# "), "text": mark_safe(_html(text))}
    return render(request, "manual.html", context | {"written_in": "ja" if name.startswith("ja/") else "en"})
