"""The name and area that a passage proposes. The narration is written for these tests."""

from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.gazetteer.places import gazetteer
from annotator.gazetteer.proposing import Proposer
from annotator.gazetteer.subjects import Subject, plain


class Line(NamedTuple):
    text: str
    start: float | None
    narration: bool = False
    readings: tuple = ()


def proposed(kind, key, *texts):
    """For the last sentence that holds the key."""
    at = max((index for index, text in enumerate(texts) if key in text), default=0)
    return Proposer([Line(text, index * 6.0) for index, text in enumerate(texts)]).subject(kind, key, at, at)


@pytest.mark.parametrize(
    ("key", "texts", "lineage"),
    [
        ("小樽", ["運河の町 小樽。"], "小樽市 北海道 日本"),
        ("小樽", ["ここは山形県天童市です。", "続いては 小樽。"], "小樽市 北海道 日本"),
        ("春日", ["ここは東京都文京区です。", "坂の町 春日。"], "春日 文京区 東京都 日本"),
        ("伏見", ["酒どころ 伏見。"], "伏見区 京都市 京都府 日本"),
        ("関が原", ["合戦の地 関が原。"], "関ケ原町 岐阜県 日本"),
        ("常安寺", ["ここは山形県天童市です。", "丘の上に 常安寺があります。"], "常安寺 天童市 山形県 日本"),
        ("常安寺", ["丘の上に 常安寺があります。", "ここは山形県天童市です。"], "常安寺 天童市 山形県 日本"),
        ("常安寺", ["秋田県横手市。", "続いては 山形県天童市。", "常安寺です。"], "常安寺 天童市 山形県 日本"),
        ("常安寺", ["島根県益田市。", "主は福岡市から来ました。", "常安寺です。"], "常安寺 益田市 島根県 日本"),
        ("常安寺", ["福島正則が建てた常安寺。"], "常安寺"),
        ("永平寺", ["禅の道場 永平寺。"], "永平寺 福井県 日本"),
        ("大野城", ["福井県大野市。", "雲に浮かぶ大野城。"], "大野城 大野市 福井県 日本"),
        ("府中", ["やって来たのは府中です。"], "府中"),
        ("府中市", ["やって来たのは府中市です。"], "府中市"),
        ("府中市", ["家具の町 広島県府中市。"], "府中市 広島県 日本"),
        ("府中", ["今日は東京を歩きます。", "やって来たのは府中です。"], "府中市 東京都 日本"),
        ("北区", ["古都 京都。", "北区は静かな町です。"], "北区 京都市 京都府 日本"),
        ("オンフルール", ["港町 オンフルール。"], "オンフルール フランス"),
        ("台南", ["やって来たのは 台南。"], "台南 台湾"),
        ("ピラトゥス山", ["スイスのピラトゥス山に登ります。"], "ピラトゥス山 スイス"),
    ],
)
def test_a_place_lies_where_the_gazetteer_and_the_programme_say(key, texts, lineage):
    assert [one.spelling for one in proposed("place", key, *texts).lineage()] == lineage.split()


def test_an_area_is_a_prefecture_or_another_country():
    areas = [proposed("place", key, f"{key}。").area for key in ("小樽市", "北海道", "シカゴ", "日本")]
    assert [area and area.spelling for area in areas] == ["北海道", "北海道", "アメリカ", None]


@pytest.mark.parametrize(
    ("key", "texts", "spelling", "ambiguous"),
    [
        ("山田さん", ["桶職人の山田さん。"], "山田", True),
        ("山田", ["山田太郎さんを訪ねます。", "山田さんは桶職人です。"], "山田太郎", False),
        ("山田", ["山田太郎さんと山田花子さん。", "山田さんは桶職人です。"], "山田", True),
        ("勝 海舟", ["幕臣 勝 海舟。"], "勝海舟", False),
        ("モネ", ["画家 クロード・モネ。", "モネは庭を愛しました。"], "クロード・モネ", False),
        ("空海", ["僧 空海。"], "空海", False),
    ],
)
def test_part_of_a_name_is_completed_only_if_the_programme_leaves_no_doubt(key, texts, spelling, ambiguous):
    assert proposed("person", key, *texts) == Subject(spelling, ambiguous=ambiguous)


def test_a_caption_gives_the_reading():
    line = Line("古刹 常安寺。", None, readings=(("常安寺", "じょうあんじ"),))
    assert Proposer([line]).subject("place", "常安寺", 0, 0).readings == ("ジョウアンジ",)


def test_towns_have_their_readings_english_names_and_codes():
    (otaru,) = gazetteer().look_up("おたる")
    assert (otaru.aliases, otaru.readings) == (("小樽", "Otaru"), ("オタルシ", "オタル"))
    assert otaru.ids == ("jis:01203", "geonames:2128574")
    assert gazetteer().look_up("Hokkaidō") == [otaru.parent]
    assert [gazetteer().by_id(f"jis:{code}").spelling for code in (14130, 28481)] == ["川崎市", "上郡町"]
    assert all(gazetteer().by_id(f"iso3166:JP-{code:02}").level == "prefecture" for code in range(1, 48))


@given(st.lists(st.text("小樽市府中県のは山田さん・ パリ。\0ー", max_size=12), min_size=1, max_size=4), st.data())
def test_any_text_gives_a_subject_that_survives_json(texts, data):
    key = data.draw(st.sampled_from(texts))
    for kind in ("place", "person", "dish"):
        subject = proposed(kind, key, *texts)
        assert Subject.from_json(subject.as_json()) == subject


def test_ways_to_write_one_spelling_are_the_same():
    pairs = "関ヶ原/関が原 江の島/江ノ島 ｵﾀﾙ/おたる Ōtsu/otsu ヴェネト/ベネト 豊國神社/豊国神社 葛\U000e0100城/葛城"
    assert all(len(set(map(plain, pair.split("/")))) == 1 for pair in pairs.split())
    assert plain("バリ") != plain("パリ")
