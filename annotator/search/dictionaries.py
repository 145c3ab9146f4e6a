"""What else a typed word may stand for: the nouns that sound like it, and its irregular English forms.

A query is widened with these, so they take no room in the index. They also find 清水寺, which the tagger misreads.
"""

import csv
import gzip
import mmap
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

import unidic_lite
from django.conf import settings
from filelock import FileLock

from annotator.search.words import stem
from annotator.text.folding import fold, sound
from annotator.text.japanese import KANJI, as_katakana

MOST_SPELLINGS = 80
TABLE_NAME = "nouns-1.sqlite3"  # a change to what it holds needs another number
# The likelier first.
PLACE, OTHER_NAME, SURNAME, GIVEN_NAME, COMMON = "12345"
_CLASSES = {"固有名詞,地名": PLACE, "固有名詞,人名,姓": SURNAME, "固有名詞,人名,名": GIVEN_NAME, "普通名詞": COMMON}
# MeCab looks words up only by their spelling. Its file holds each word's fields as a line of CSV, ended by a zero.
_NOUN = re.compile(f"\0名詞,({'|'.join(_CLASSES)}|固有名詞)[^\0]*?,\\*,\\*,([^*,]+),[^,-]*-?([^,]*),([^,]+),".encode())
# The dictionary's 天の橋立 is more often 天橋立.
_UNWRITTEN = re.compile(rf"(?<={KANJI.pattern})[のノヶ](?={KANJI.pattern}{{2}})")
# What a name may end in, and how that is read.
_ENDINGS = {
    "都": "to",
    "府": "fu",
    "県": "ken",
    "市": "shi",
    "区": "ku",
    "郡": "gun",
    "町": "cho machi",
    "村": "mura son",
    "寺": "ji dera",
    "院": "in",
    "宮": "gu",
    "神社": "jinja",
    "神宮": "jingu",
    "大社": "taisha",
    "堂": "do",
    "城": "jo",
    "山": "san zan yama",
    "岳": "dake take",
    "峠": "toge",
    "川": "kawa gawa",
    "湖": "ko",
    "湾": "wan",
    "島": "shima jima to",
    "半島": "hanto",
    "岬": "misaki",
    "港": "ko",
    "橋": "hashi bashi",
    "駅": "eki",
    "園": "en",
    "公園": "koen",
    "温泉": "onsen",
    "高原": "kogen",
    "郷": "go",
    "家": "ke",
    "藩": "han",
}


class Noun(NamedTuple):
    kind: str
    spelling: str
    kana: str


def _unidic_nouns() -> Iterator[tuple[str, ...]]:
    """Each one's sound and a `Noun`'s fields. A foreign name is also under its own spelling."""
    with (
        Path(unidic_lite.DICDIR, "sys.dic").open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        rows = [b"\t".join(found.groups()).decode() for found in _NOUN.finditer(data)]
    sounds = sound("\n".join(row.split("\t")[1] for row in rows)).split("\n")
    for key, row in zip(sounds, rows, strict=True):
        name, kana, original, spelling = row.split("\t")
        kind = _CLASSES.get(name, OTHER_NAME)
        yield key, kind, spelling, kana
        if kind != COMMON and original.isascii() and original.isalpha():
            yield original.lower(), kind, spelling, kana


def _table() -> sqlite3.Connection:
    """It takes a few seconds to make, so it is kept as a file."""
    path = settings.HOME / "cache" / TABLE_NAME
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                (draft := path.with_suffix(".new")).unlink(missing_ok=True)
                with closing(sqlite3.connect(draft)) as table, table:
                    columns = "sound, kind, spelling, kana"
                    table.execute(f"CREATE TABLE nouns ({columns}, PRIMARY KEY ({columns})) WITHOUT ROWID")
                    table.executemany("INSERT OR IGNORE INTO nouns VALUES (?, ?, ?, ?)", _unidic_nouns())
                draft.replace(path)
    return sqlite3.connect(path)


def _nouns_read(table: sqlite3.Connection, key: str) -> list[Noun]:
    rows = table.execute("SELECT kind, spelling, kana FROM nouns WHERE sound = ? ORDER BY kind, spelling", [key])
    # A given name of one kanji may be read in any way: 一 is はじめ.
    return [noun for noun in map(Noun._make, rows) if noun.kind != GIVEN_NAME or len(noun.spelling) > 1]


def _with_endings(table: sqlite3.Connection, key: str) -> Iterator[Noun]:
    """As in kiyomizu-dera."""
    for ending, readings in _ENDINGS.items():
        for reading in readings.split():
            if key.endswith(reading) and key != reading:
                for noun in _nouns_read(table, key.removesuffix(reading)):
                    if noun.kind == PLACE or (noun.kind != GIVEN_NAME and KANJI.match(noun.spelling, 1)):
                        yield Noun(OTHER_NAME, noun.spelling + ending, noun.kana)


def _people(table: sqlite3.Connection, key: str) -> Iterator[Noun]:
    """A surname and then a given name."""
    for cut in range(2, len(key) - 1):
        surnames = [
            noun for noun in _nouns_read(table, key[:cut]) if noun.kind == SURNAME and KANJI.match(noun.spelling)
        ]
        given = [noun for noun in _nouns_read(table, key[cut:]) if noun.kind == GIVEN_NAME]
        for first, second in islice(product(surnames, given), MOST_SPELLINGS):
            yield Noun(SURNAME, first.spelling + second.spelling, first.kana + second.kana)


def spellings(typed: str) -> list[str]:
    """How the nouns that are read as this kana or romaji are written. Names come first."""
    key = sound(typed)
    with closing(_table()) as table:
        nouns = [noun for each in dict.fromkeys([key, typed.lower()]) for noun in _nouns_read(table, each)]
        if len(typed) == 1 or any(noun.kind == PLACE for noun in nouns):  # Kyoto is 京都, and not 教頭
            nouns = [noun for noun in nouns if noun.kind == PLACE or (noun.kind != COMMON and len(typed) > 1)]
        if not nouns or nouns[0].kind != PLACE:
            nouns += [*_with_endings(table, key), *([] if nouns else _people(table, key))]
    if re.fullmatch("[ぁ-ヺ]+", typed):  # kana tell おの from おおの
        nouns = [noun for noun in nouns if as_katakana(typed).startswith(noun.kana)] or nouns
    written = [fold(noun.spelling) for noun in nouns]
    unjoined = [_UNWRITTEN.sub("", one) for one, noun in zip(written, nouns, strict=True) if noun.kind == PLACE]
    return list(dict.fromkeys(written + unjoined))[:MOST_SPELLINGS]


@cache
def _irregular() -> dict[str, set[str]]:
    # LemmInflect's table is read as a file, since importing the package loads spaCy.
    package = find_spec("lemminflect")
    assert package and package.origin
    stems: dict[str, set[str]] = defaultdict(set)
    with gzip.open(Path(package.origin).with_name("resources") / "infl_lu.csv.gz", "rt", encoding="utf-8") as table:
        for lemma, word_class, *inflected in csv.reader(table):
            forms = {lemma, *"/".join(inflected).split("/")} - {""}
            if word_class not in ("verb", "noun") or forms <= {lemma + end for end in ("", "s", "ed", "ing")}:
                continue
            if len(found := {stem(form) for form in forms if form.isalpha() and form.islower()}) > 1:
                for form in forms:
                    stems[form] |= found
    return dict(stems)


def stems(word: str) -> list[str]:
    """A lower-case word's own stem, and then those of its forms that have another: "ran" and "run"."""
    own = stem(word)
    return [own, *sorted(_irregular().get(word, set()) - {own})]
