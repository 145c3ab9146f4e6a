"""The project's names in a search. An entry's document has their ids, so an alias counts as soon as it is added."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from annotator.gazetteer.subjects import JAPAN, Subject, plain
from annotator.names.choices import present_name
from annotator.names.models import Alias, Lineage, Name
from annotator.names.storing import rows_among
from annotator.review.models import Entry
from annotator.runs.models import Suggestion
from annotator.search.query import Choice, Query, Term
from annotator.search.words import IMPLIED, NAME, STRESSED, analyses, reading_word, signed, words_in
from annotator.text.folding import fold
from annotator.text.messages import InputError

MOST_NAMESAKES = 200
# With more namesakes than this, a term does not say whose other spellings to look for.
FEW_NAMESAKES, MOST_ALIASES = 3, 30


def entry_words(entries: Sequence[Entry]) -> Iterator[str]:
    """For each, the words that its name adds to its document."""
    ids = {entry.name_id for entry in entries if entry.name_id}
    words = {}
    for pk, spelling, readings in rows_among(Name.objects.values_list("pk", "spelling", "readings"), "pk", ids):
        sounds = "".join(f"{reading_word(kana)} " for kana in readings)
        words[pk] = f"{signed(IMPLIED, words_in(spelling))}{sounds}{STRESSED}{NAME}{pk} "
    for pk, wider in sorted(rows_among(Lineage.objects.values_list("name", "ancestor"), "name", words.keys())):
        words[pk] += f"{NAME}{wider} "
    return (words.get(entry.name_id, "") for entry in entries)


def suggestion_words(suggestion: Suggestion) -> str:
    """The spellings of its proposed name, and of the places that this lies in."""
    lineage = Subject.from_json(suggestion.subject).lineage() if suggestion.subject else ()
    return "".join(signed(IMPLIED, words_in(one.spelling)) for one in lineage if JAPAN not in one.ids)


def _other_spellings(name: Name) -> list[str]:
    """Not a short form: 福井 may be the prefecture or the town."""
    return [name.spelling, *(alias for alias in name.aliases if alias not in name.spelling)]


def with_names(project_id: int, query: Query) -> Query:
    """Each term also finds the entries about the names that it spells or in those places, and their other spellings."""
    texts = {term: [plain(one) for one in term.spellings] for term in chain(*query.groups, query.excluded)}
    named = defaultdict(list)
    aliases = Alias.objects.filter(project=project_id, text__in=set(chain(*texts.values()))).select_related("name")
    for alias in aliases.order_by("name"):
        named[alias.text].append(alias.name)

    def widened(term: Term) -> Term:
        names = list(dict.fromkeys(name for text in texts[term] for name in named[text]))[:MOST_NAMESAKES]
        others = [one for name in names for one in _other_spellings(name)] if len(names) <= FEW_NAMESAKES else []
        phrases = [phrase for one in others[:MOST_ALIASES] for phrase in analyses(fold(one), 2)]
        return term._replace(
            meant=tuple(dict.fromkeys([*term.meant, *phrases, *((f"{NAME}{one.pk}",) for one in names)]))
        )

    return Query([list(map(widened, group)) for group in query.groups], list(map(widened, query.excluded)))


def is_id(typed: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,18}", typed))


def names_meant(project_id: int, typed: str) -> list[Name]:
    """A filter's value is a name's id, or a spelling, alias, reading or outside id, which several may share."""
    if is_id(typed):
        return [present_name(project_id, int(typed))]
    aliases = Alias.objects.filter(project=project_id, text__in=[typed, plain(typed)])
    if names := list(Name.objects.filter(pk__in=aliases.values("name"))[:MOST_NAMESAKES]):
        return names
    raise InputError("The project has no name “%(name)s”.", name=typed)


def about(project_id: int, typed: str) -> Choice:
    return tuple((f"{STRESSED}{NAME}{name.pk}",) for name in names_meant(project_id, typed))


def within(project_id: int, typed: str) -> Choice:
    return tuple((f"{NAME}{name.pk}",) for name in names_meant(project_id, typed))
