"""Parsing, abstraction and key terms."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.engine import CATEGORIES, Category, Example
from classifier.engine.keys import KeyFinder
from classifier.engine.parsing import installed_parsers, parse
from classifier.engine.trees import build_trees, show
from classifier.engine.words import as_written

PLACE, PERSON = CATEGORIES["place"], CATEGORIES["person"]
DISH = Category.from_json({"name": "dish", "suffixes": "鍋 焼き", "paraphrases": "料理 名物", "terms": ["ほうとう"]})


def arcs(text, parser="fugashi"):
    parsed = next(parse([text], parser))
    return [(text[one.start : one.end], one.parent) for one in parsed.bunsetsu]


@pytest.mark.parametrize("parser", ["fugashi", "ginza"])
def test_both_parsers_read_a_plain_sentence_alike(parser):
    if parser not in installed_parsers():
        pytest.skip("GiNZA is not installed")
    expected = [("小樽は、", 4), ("古い", 2), ("運河が", 3), ("残っている", 4), ("港町です。", -1)]
    assert arcs("小樽は、古い運河が残っている港町です。", parser) == expected


def test_a_captions_spaces_part_phrases_and_do_not_mislead():
    assert arcs("湖を望み 山の麓に位置する宿場町 タルミナ") == [
        ("湖を", 1),
        ("望み", 6),
        ("山の", 3),
        ("麓に", 4),
        ("位置する", 5),
        ("宿場町", 6),
        ("タルミナ", -1),
    ]


awkward = st.lists(
    st.sampled_from(
        [
            *"はのとに、。「」(・ \n\0𠮷😀1,\ud800",
            "京都",
            "ある",
            "という",
            "こと",
            "です",
            "町",
            "ケ",
            "ベルン",
            "及び",
            "a b",
        ]
    )
    | st.characters(),
    max_size=25,
).map("".join)


@given(awkward)
def test_any_text_becomes_one_tree_without_crossing_arcs(text):
    parsed = next(parse([text]))
    parents = [one.parent for one in parsed.bunsetsu]
    assert parents[-1:] in ([], [-1])
    for index, parent in enumerate(parents[:-1]):
        assert parent > index
        assert all(other <= parent for other in parents[index + 1 : parent])
    for category in (PLACE, PERSON, DISH):
        assert all(term.text == text[term.start : term.end] != "" for term in KeyFinder(category).find(parsed))


@given(awkward, st.integers(0, 20), st.integers(1, 12))
def test_any_piece_of_a_text_can_be_its_key(text, start, length):
    for sentence in build_trees([Example([text], text[start : start + length])], PLACE)[0].sentences:
        assert [node.parent > index for index, node in enumerate(sentence.nodes)] == [True] * (
            len(sentence.nodes) - 1
        ) + [False]
        assert all(show(sentence.nodes[index].head, PLACE).startswith("地名") for index in sentence.keys)


@pytest.mark.parametrize(
    ("text", "key", "expected"),
    [
        ("ここは函館という港町です", "函館", "地言換は 地名という 地言換です"),
        ("京都市の寺", "京都", "地名の 地言換"),
        ("京都大学の門", "京都", "地名〜の 門"),
        ("星の降る里は遠い", "星の降る里", "地名は 遠い"),
        ("京都の\ue000", "京都", "地名の"),
        ("ＵＳＪへ行く", "USJ", "地名へ 行く"),
    ],
)
def test_the_key_and_its_paraphrases_are_abstracted(text, key, expected):
    nodes = build_trees([Example([text], key)], PLACE)[0].sentences[0].nodes
    assert " ".join(show(node.head, PLACE) + "".join(node.functions) for node in nodes) == expected


@pytest.mark.parametrize(
    ("category", "text", "expected"),
    [
        (PLACE, "京都から奈良へ向かいます", [("京都", "dictionary"), ("奈良", "dictionary")]),
        (PLACE, "ロワール川を下ります", [("ロワール川", "suffix")]),
        (PLACE, "太平洋側の熊野灘と釧路湿原", [("太平洋", "suffix"), ("熊野灘", "suffix"), ("釧路湿原", "suffix")]),
        (PLACE, "中国山地と八ヶ岳連峰", [("中国山地", "suffix"), ("八ヶ岳連峰", "suffix")]),
        (PLACE, "港町ケ", []),
        (PLACE, "小さな港町 ポルトベーネレ", [("ポルトベーネレ", "apposition")]),
        (PLACE, "海沿いの町ポルトベーネレ", [("ポルトベーネレ", "apposition")]),
        (PLACE, "塩舟と呼ぶ村があります", [("塩舟", "apposition")]),
        (PLACE, "明日はポルトベーネレへ行きます", [("ポルトベーネレ", "katakana")]),
        (PLACE, "モネは この町で コーヒーを飲みました", []),
        (PERSON, "夏目漱石はロンドンに住みました", [("夏目漱石", "dictionary")]),
        (
            DISH,
            "石狩鍋とお好み焼きとほうとうを鍋から取ります",
            [("石狩鍋", "suffix"), ("お好み焼き", "suffix"), ("ほうとう", "list")],
        ),
    ],
)
def test_key_terms(category, text, expected):
    assert [(term.text, term.source) for term in KeyFinder(category).find(next(parse([text])))] == expected


def test_a_known_term_is_not_found_inside_another_word():
    finder = KeyFinder(DISH, ["そば", "もち"])
    assert finder.ranked(next(parse(["もちろん、そばを食べます"]))) == ["そば"]


def test_a_term_is_given_back_as_the_text_spells_it():
    assert as_written("ベルン", "首都はﾍﾞﾙﾝです") == "ﾍﾞﾙﾝ"
