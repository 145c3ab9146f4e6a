"""Merging, splitting, renaming and undoing."""

import random
from contextlib import suppress

import pytest

from annotator.authority import services
from annotator.authority.changes import undo_change
from annotator.names.choices import NewName
from annotator.names.models import Alias, Lineage, Name
from annotator.names.storing import aliases_of, state_of
from annotator.review.entries import entries_changed
from annotator.review.models import Entry
from annotator.text.messages import InputError

TENDO = "ここは山形県天童市です。"


def test_a_merge_keeps_every_spelling_and_entry_until_it_is_undone(approve, editor):
    early, late = approve("羽柴秀吉", kind="person"), approve("豊臣秀吉", kind="person")
    change = editor("post", f"names/{early.name_id}/merge/", {"into": late.name_id})
    merged = editor("get", f"names/{early.name_id}/")
    assert (merged["id"], merged["aliases"], merged["entries"]) == (late.name_id, ["羽柴秀吉"], 2)
    assert approve("羽柴秀吉", kind="person").name == late.name

    editor("post", f"name-changes/{change['id']}/undo/")
    assert editor("get", f"entries/{early.pk}/")["name"] == "羽柴秀吉"
    assert editor("get", f"names/{late.name_id}/")["aliases"] == []
    assert "already been undone" in editor("post", f"name-changes/{change['id']}/undo/", status=400)["detail"]


def test_a_split_parts_namesakes(approve, editor):
    one, other = approve("山田太郎", kind="person"), approve("山田太郎", kind="person")
    change = editor("post", f"names/{one.name_id}/split/", {"entries": [other.pk]})
    assert [(name["spelling"], name["entries"]) for name in editor("get", "names/")["results"]] == [("山田太郎", 1)] * 2
    assert approve("山田太郎", kind="person").name_id not in (one.name_id, change["name"])
    assert "is not about" in editor("post", f"names/{one.name_id}/split/", {"entries": [other.pk]}, 400)["detail"]


def test_moving_a_town_restates_the_entries_in_it(approve, editor):
    temple, elsewhere, told = approve("常安寺", TENDO, "常安寺です。"), approve("小樽"), []

    def listen(entries, **_):
        told.extend(entry.pk for entry in entries)

    entries_changed.connect(listen)
    editor("patch", f"names/{temple.name.parent_id}/", {"parent": elsewhere.name.area_id})
    assert told == [temple.pk]
    assert [one["area"] for one in editor("get", f"entries/?within={elsewhere.name.area_id}")["results"]] == [
        "北海道"
    ] * 2


def test_changes_to_one_name_are_undone_from_the_last(approve, cast):
    name = approve("常安寺").name
    first, second = (services.change_name(name, spelling=text, by=cast.editor) for text in ("常安禅寺", "浄安寺"))
    assert Name.objects.get().aliases == ["常安寺", "常安禅寺"]
    with pytest.raises(InputError, match="Undo that change first"):
        undo_change(first, by=cast.editor)
    undo_change(second, by=cast.editor), undo_change(first, by=cast.editor)
    assert (Name.objects.get().spelling, Name.objects.get().aliases) == ("常安寺", [])


def test_what_would_spoil_a_name_is_refused_with_its_cause(approve, editor):
    temple, person = approve("常安寺", TENDO, "常安寺です。").name, approve("空海", kind="person").name
    for method, route, data, cause in [
        ("patch", f"{temple.area_id}/", {"parent": temple.pk}, "cycle"),
        ("patch", f"{temple.pk}/", {"outside_ids": ["jis:06210"]}, "already belongs to 天童市"),
        ("patch", f"{temple.pk}/", {"outside_ids": ["Q1"]}, "with its scheme"),
        ("patch", f"{temple.pk}/", {"within": "jis:99999"}, "gazetteer has no place"),
        ("post", f"{temple.pk}/merge/", {"into": person.pk}, "one kind"),
        ("post", f"{temple.pk}/merge/", {"into": temple.pk}, "another name"),
        ("delete", f"{temple.pk}/", None, "has entries"),
    ]:
        assert cause in editor(method, f"names/{route}", data, 400)["detail"]
    assert editor("get", "name-changes/")["results"] == []


def everything():
    """The names and entries, once what follows from them has been checked."""
    names = list(Name.objects.all())
    assert set(Lineage.objects.values_list("name", "ancestor")) == {
        (name.pk, wider.pk) for name in names for wider in (name, *name.parents)
    }
    assert set(Alias.objects.values_list("name", "role", "text")) == {
        (name.pk, *alias) for name in names for alias in aliases_of(name)
    }
    for name in names:
        assert name.area == next((one for one in (name, *name.parents) if one.level == "prefecture"), None)
    assert not Entry.objects.filter(name__is_removed=True).exists()
    return {name.pk: state_of(name) for name in names}, dict(Entry.objects.values_list("pk", "name"))


def test_any_run_of_changes_is_undone_exactly(approve, segments):
    for key in ("常安寺", "舞鶴山", "小樽", "函館", "伏見"):
        approve(key, TENDO, f"{key}です。")
    draw, states, changes = random.Random(0), [], []
    for step in range(24):
        before = everything()
        one, other = draw.choices(list(Name.objects.exclude(level="country")), k=2)
        entries = list(one.entries.values_list("pk", flat=True)[:1])
        actions = [
            (services.merge_names, (one, other), {}),
            (services.split_name, (one, entries, NewName(f"新{step}", within="jis:47201")), {}),
            (services.change_name, (one,), {"parent": other.pk, "spelling": f"名{step}"}),
            (services.delete_name, (one,), {}),
        ]
        action, arguments, values = draw.choices(actions, [1, 4, 2, 2])[0]
        with suppress(InputError):
            changes.append(action(*arguments, **values, by=None))
            states.append(before)
    assert len(changes) > 8
    for change, before in zip(reversed(changes), reversed(states), strict=True):
        undo_change(change, by=None)
        assert everything() == before
