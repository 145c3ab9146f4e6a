"""Learning from marked programmes, and scanning television."""

from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.engine import CATEGORIES, Classifier, Example, Options, scan, starter
from classifier.engine.explaining import explain
from classifier.engine.extents import Extents
from classifier.engine.judging import judge_scan
from classifier.engine.keys import KeyFinder, same_name
from classifier.engine.lessons import Lessons
from classifier.engine.marked import Marked, PassageLabel
from classifier.engine.parsing import parse
from classifier.engine.reasons import REASONS
from classifier.engine.scanning import Found
from classifier.engine.training import learn, split
from classifier.engine.transcript import ParsedTranscript, Utterance
from classifier.engine.trees import show
from classifier.marked_files import read_sentences

PLACE, PERSON = CATEGORIES["place"], CATEGORIES["person"]
DEMO = files("classifier") / "demo"


def narration(*texts):
    return [Utterance(text, 6 * at, 6 * at + 5.9, narration=True) for at, text in enumerate(texts)]


@pytest.fixture(scope="module")
def starters(quick):
    return {
        name: learn(Lessons.of_programmes([], rules), rules, Options(**quick)) for name, rules in CATEGORIES.items()
    }


@pytest.mark.parametrize(
    ("category", "text", "keys"),
    [
        (PLACE, "東日本と南フランス", ["東日本", "南フランス"]),
        (PLACE, "高さ6メートルでランクイン―〞", []),
        (PLACE, "ハハハ コーヒーだ 小学校のお寺だ", []),
        (PLACE, "長野県飯山市の正受庵", ["長野県", "飯山市", "正受庵"]),
        (PLACE, "藩校致道館の周辺", ["致道館"]),
        (PLACE, "宿場町妻籠宿と 鶴岡八幡宮境内", ["妻籠宿", "鶴岡八幡宮"]),
        (PLACE, "源頼朝の墓は 浄光明寺の東です", ["源頼朝の墓", "浄光明寺"]),
        (PLACE, "漁の島 利尻島", ["利尻島"]),
        (PLACE, "港町 オンフルール", ["オンフルール"]),
        (PERSON, "桶職人の森 勇さんと お母さん", ["森 勇"]),
        (PERSON, "建築家ジョン・スミスと 弟源義経", ["ジョン・スミス", "源義経"]),
        (PERSON, "徳川家の家臣 本多正信の妻 菊。", ["徳川", "本多正信", "菊"]),
    ],
)
def test_a_key_is_a_whole_name(category, text, keys):
    assert [term.text for term in KeyFinder(category).find(next(parse([text])))] == keys


scraps = st.lists(
    st.sampled_from([*"―〞〝≪・ー々ヶの 。6", "メートル", "港町", "京都", "寺", "さん", "ナザレ", "県", "娘", "勝"])
)


@settings(derandomize=True)
@given(scraps.map("".join), st.sampled_from([PLACE, PERSON]))
def test_no_key_holds_a_mark_or_a_number(text, category):
    for term in KeyFinder(category, ["―〞"]).find(next(parse([text]))):
        assert not set(term.text) & set("―〞〝≪。6")
        assert term.text == term.text.strip(" ・")


def test_one_name_may_be_spelt_in_several_ways():
    assert same_name("長野県上田市", "上田", PLACE) and same_name("勝 海舟", "海舟", PERSON)
    assert not same_name("上田城", "上田", PLACE) and not same_name("熱田神宮", "神宮", PLACE)


def test_a_verbless_sentence_keeps_its_full_stop_and_what_the_key_is(starters):
    [tree] = starters["place"].trees([Example(["パリに近い港町ナザレ。"], "ナザレ")])
    nodes = [(show(node.head, PLACE) + "".join(node.functions), node.parent) for node in tree.sentences[0].nodes]
    assert nodes == [("固有名に", 1), ("近い", 3), ("地言換", 3), ("地名。", -1)]


def test_the_starter_finds_introductions_and_passes_over_drama(starters):
    sentences = read_sentences(DEMO / "taiga-04.srt")
    places, persons = ({one.key for one in scan(starters[name], sentences)} for name in ("place", "person"))
    assert {"飫肥", "飫肥城", "振徳堂"} <= places
    assert not {"宮崎県", "肥後", "豊後", "京", "ローマ", "アメリカ"} & places
    assert "小村寿太郎" in persons and "秀吉" not in persons


def test_a_town_and_its_temple_are_two_suggestions_each_with_reasons(starters):
    found = scan(starters["place"], narration("山梨県身延町にある 久遠寺。", "杉木立に囲まれた 山の寺です。"))
    assert [(one.key, one.first) for one in found] == [("身延町", 0), ("久遠寺", 0)]
    evidence = explain(starters["place"], found, None)[1]
    assert {"after=-", "shape=site"} <= {fact for fact, effect in evidence["reasons"] if effect > 0} <= set(REASONS)


@pytest.mark.parametrize(("first", "last"), [(1, 1), (0, 1), (1, 4)])
def test_a_passage_reaches_as_far_as_the_marked_ones_did(first, last):
    texts = [
        "丘の上に 塔が見えます。",
        "常楽寺です。",
        "古い鐘があります。",
        "庭もあります。",
        "池もあります。",
        "さて 帰ります。",
    ]
    marked = [Marked(str(at), narration(*texts), [PassageLabel(first, last, "常楽寺", True)]) for at in range(20)]
    extents = Extents.fit(Lessons.of_programmes(marked, PLACE, with_starter=False).steps)
    transcript = ParsedTranscript(narration(*(text.replace("常楽寺", "円覚寺") for text in texts)), PLACE)
    assert extents.around(transcript, transcript.mention_of("円覚寺", 0, 5)) == (first, last)


@pytest.mark.parametrize(
    ("finished", "expected"),
    [(True, {"小樽": True, "札幌": False, "東京": False}), (False, {"小樽": True, "札幌": False})],
)
def test_only_a_finished_programme_teaches_with_what_is_unmarked(finished, expected):
    sentences = narration(
        "港町 小樽。", "小樽は 運河の町です。", "札幌へ帰ります。", "函館も 港町です。", "東京は 遠い。"
    )
    verdicts = [PassageLabel(0, 1, "小樽", True), PassageLabel(2, 2, "札幌", False), PassageLabel(3, 3, "函館", None)]
    examples = Lessons.of_programmes([Marked("a", sentences, verdicts, finished)], PLACE, with_starter=False).examples
    assert [(one.key, one.label) for one in examples] == list(expected.items())


def test_folds_keep_a_series_whole():
    examples = [Example(["京都です。"], "京都", at % 2 == 0, str(at // 2)) for at in range(48)]
    series = {str(programme): f"series {programme % 4}" for programme in range(24)}
    for fold in split(examples, 4, 0, series)[0]:
        rest, held = ({series[examples[index].programme] for index in side} for side in fold)
        assert not rest & held


def test_a_scan_is_judged_by_name_and_once():
    verdicts = [PassageLabel(0, 1, "上田市", True), PassageLabel(0, 1, "上田城", True), PassageLabel(4, 4, "", None)]
    keys = [(0, "上田"), (1, "上田市"), (1, "長野県"), (4, "京都"), (6, "上田城")]
    found = [Found(at, at, key, 1, None) for at, key in keys]
    assert judge_scan(found, verdicts, PLACE).counts == (1, 4, 2)


def test_what_learnt_from_programmes_reloads_the_same(starters, tmp_path):
    starters["place"].save(tmp_path)
    sentences = read_sentences(DEMO / "tabi-02.srt")
    before, after = (
        [(one.first, one.last, one.key, one.score) for one in scan(classifier, sentences)]
        for classifier in (starters["place"], Classifier.load(tmp_path))
    )
    assert before == after != []


def test_the_starters_markup_is_all_read():
    for name in starter.CATEGORIES:
        for programme in starter.programmes(name):
            assert not set("".join(line.text for line in programme.sentences)) & set("[]{}<>()+")
            for verdict in programme.verdicts:
                assert 0 <= verdict.first <= verdict.last < len(programme.sentences)
                assert any(verdict.key in line.text for line in programme.sentences[verdict.first : verdict.last + 1])
