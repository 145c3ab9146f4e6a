"""The frame around a project's pages: its sidebar, and the banner about workers."""

from functools import partial
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from annotator.jobs.workers import unserved_queues
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can
from togaki.manual import guide_for


class Section(NamedTuple):
    label: StrOrPromise
    url_name: str
    icon: str
    needs: Can = Can.BROWSE
    task: str = ""


SECTIONS: dict[StrOrPromise, list[Section]] = {
    "": [
        Section(_("Overview"), "overview", "home", Can.VIEW),
        Section(_("Programmes"), "programmes", "film"),
        Section(_("Search"), "search:search", "search"),
        Section(_("Clip lists"), "exports:clip-lists", "star"),
    ],
    _("Labels"): [
        Section(_("Import"), "transfer:imports", "upload", Can.IMPORT),
        Section(pgettext_lazy("verb", "Mark"), "labelling:start", "tag", Can.ANNOTATE, "segments"),
        Section(_("Quick mode"), "labelling:quick", "bolt", Can.ANNOTATE, "segments"),
        Section(_("Describe"), "labelling:start", "pen", Can.ANNOTATE, "descriptions"),
        Section(_("My work"), "labelling:recent", "history", Can.ANNOTATE),
        Section(_("Team"), "teamwork:dashboard", "chart", Can.SEE_ALL),
    ],
    _("Models"): [
        Section(_("Runs"), "runs:list", "flask", Can.SEE_ALL),
        Section(_("Find similar"), "classifier:similar", "tree", Can.SEE_ALL, "segments"),
        Section(_("Categories"), "classifier:categories", "tag", Can.TRAIN, "segments"),
        Section(_("Experiment"), "classifier:experiment", "scales", Can.TRAIN, "segments"),
        Section(_("Pre-training"), "rewriter:pretraining", "book", Can.TRAIN, "descriptions"),
        Section(_("Evaluation"), "evaluation:home", "chart", Can.SEE_ALL, "descriptions"),
        Section(_("Align"), "evaluation:align", "link", Can.ANNOTATE, "descriptions"),
    ],
    _("Metadata"): [
        Section(_("Review"), "review:suggestions", "inbox", Can.SEE_ALL),
        Section(_("Entries"), "review:entries", "list"),
        Section(_("Names"), "names:names", "globe", task="segments"),
        Section(_("Export"), "exports:entries", "download", Can.EXPORT),
    ],
    _("Project"): [
        Section(_("Jobs"), "jobs:list", "clock", Can.SEE_ALL),
        Section(_("Members"), "projects:members", "users", Can.MANAGE),
        Section(_("Audit trail"), "projects:audit", "history", Can.MANAGE),
        Section(_("Settings"), "projects:settings", "sliders", Can.MANAGE),
    ],
}


def frame(request: HttpRequest) -> dict[str, Any]:
    project, always = getattr(request, "project", None), {"guide": partial(guide_for, request)}
    if project is None:
        return always
    allowed = vars(request)["granted"]
    return always | {
        "project": project,
        "task": vars(request)["task"],
        "can": {permission.value: permission in allowed for permission in Can},
        "sidebar": SimpleLazyObject(lambda: _sidebar(request.path, project, vars(request)["task"], allowed)),
        "unserved_queues": SimpleLazyObject(unserved_queues),
    }


def _sidebar(path: str, project: Project, task: Task, allowed: frozenset[Can]) -> list[dict[str, Any]]:
    links: list[dict[str, Any]] = [
        {"group": group, "section": section, "url": project.page_url(section.url_name, section.task)}
        for group, sections in SECTIONS.items()
        for section in sections
        if section.needs in allowed and section.task in ("", *project.tasks)
    ]

    def fit(link: dict[str, Any]) -> int:
        address = link["url"].partition("?")[0]
        return len(address) * (path.startswith(address) and link["section"].task in ("", task))

    max(links, key=fit)["current"] = True
    return links
