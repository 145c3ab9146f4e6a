"""Lists of names, with how many entries are about each or about anything in it."""

from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from annotator.gazetteer.subjects import JAPAN, PLACE, plain
from annotator.names.models import PARENTS, Alias, Name, Role
from annotator.projects.models import Project
from annotator.review.models import Entry


def _entries_within() -> QuerySet[Entry]:
    return Entry.objects.filter(name__lineage__ancestor=OuterRef("pk"), track__published=True)


def listed(project: Project) -> QuerySet[Name]:
    """Without those that a scan proposed and whose entries have all gone."""
    return project.names.filter(Q(is_kept=True) | Exists(_entries_within()))


def counted(names: QuerySet[Name]) -> QuerySet[Any]:
    """With `entry_count`."""
    count = _entries_within().order_by().values("name__lineage__ancestor").annotate(count=Count("pk")).values("count")
    return names.annotate(entry_count=Coalesce(Subquery(count), 0))


def most_used(names: QuerySet[Name]) -> QuerySet[Any]:
    """Also with `programme`, the title of one that it is in, which tells namesakes apart."""
    titles = Entry.objects.filter(name=OuterRef("pk"), track__published=True).values("track__programme__title")
    rows = counted(names).annotate(programme=Subquery(titles[:1]))
    return rows.select_related(PARENTS).order_by("-entry_count", "spelling", "pk")


def matching(names: QuerySet[Name], project: Project, text: str) -> QuerySet[Name]:
    """Those with the text in a spelling or a reading, or with it as an id."""
    is_id = Q(role=Role.ID, text__in=[text.strip(), f"local:{text.strip()}"])
    found = is_id | (~Q(role=Role.ID) & Q(text__contains=plain(text) or text))
    return names.filter(pk__in=Alias.objects.filter(found, project=project).values("name"))


def namesakes(name: Name) -> QuerySet[Name]:
    """Others that share a spelling with it, and so may be the same."""
    spellings = Alias.objects.filter(project=name.project_id, role__in=[Role.SPELLING, Role.ALIAS])
    same = spellings.filter(text__in=[plain(text) for text in (name.spelling, *name.aliases)])
    others = listed(name.project).filter(kind=name.kind, pk__in=same.values("name")).exclude(pk=name.pk)
    return others.filter(level="") if name.level else others


def areas(project: Project) -> QuerySet[Name]:
    """Japan's prefectures, and other countries."""
    return listed(project).filter(area=F("pk"))


def north_to_south(prefecture: Name) -> tuple[str, str]:
    """The order of their codes, which every Japanese list follows."""
    return next((one for one in prefecture.outside_ids if one.startswith(f"{JAPAN}-")), "~"), prefecture.spelling


def unplaced(project: Project) -> QuerySet[Name]:
    """Places in no prefecture and no other country."""
    japan = Alias.objects.filter(project=project, role=Role.ID, text=JAPAN).values("name")
    return listed(project).filter(kind=PLACE, area=None).exclude(pk__in=japan)


def appearances(name: Name) -> QuerySet[Entry]:
    """Entries about it or about anything in it, the latest broadcast first."""
    entries = Entry.objects.filter(name__lineage__ancestor=name, track__published=True)
    by_date = F("track__programme__date").desc(nulls_last=True), "-track__programme_id", "start", "pk"
    return entries.select_related("name", "track__programme").order_by(*by_date)
