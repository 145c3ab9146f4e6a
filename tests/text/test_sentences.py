from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.formats import Cue
from annotator.text.cleaning import clean
from annotator.text.japanese import tagger
from annotator.text.sentences import join_cues, span_text


def cues(*shown):
    cleaned = [clean(text) for text in shown]
    return [Cue(at, at + 1, each.text, "", each.speaker, each.continues) for at, each in enumerate(cleaned)]


def joined(*shown):
    return [sentence.text for sentence in join_cues(cues(*shown))]


@pytest.mark.parametrize(
    "shown",
    [
        "（船頭）舟が出ます",
        "(船頭)\n舟が出ます",
        "船頭≫舟が出ます",
        "船頭>>舟が出ます",
        "船頭：舟が出ます",
        "≫舟が出ます",
        "山田 太郎≫舟が出ます",
        "＜舟が出ます＞",
        "<舟が出ます",
        "舟が出ます>",
        "〈舟が出ます〉",
        "[舟が出ます]",
        "[舟が出ます",
        "舟が出ます]",
        "《舟が出ます》",
        "｟舟が出ます｠",
        "（（舟が出ます））",
        "（（舟が出ます",
        "舟が出ます））",
        "＜（船頭）舟が出ます＞",
        "♪～\n舟が出ます",
        "(拍手)\n舟が出ます",
        "☎舟が出ます",
        "📱（船頭）舟が出ます",
        "⚟舟が〓出ます\ue123",
        "[ 音楽 ]舟が\n出ます",
    ],
)
def test_marks_go_and_the_words_stay(shown):
    assert clean(shown).text == "舟が出ます"


@pytest.mark.parametrize(
    "shown",
    [
        "[新]湖の旅",
        "開演は10:30です",
        "東京→大阪の旅",
        "湖(淡水)の魚",
        "①は…½です",
        "3 < 5 and 5 > 3",
        "Note: f(g(x)) holds",
    ],
)
def test_what_only_looks_like_a_mark_stays(shown):
    assert clean(shown).text == shown


@pytest.mark.parametrize("arrow", ["→", "➡", "➨", "￫", "・", "➡＞"])
def test_an_arrow_says_that_the_sentence_goes_on(arrow):
    assert clean("ﾋﾞﾜ湖の町" + arrow)[:3] == ("ビワ湖の町", "", True)


def test_punctuation_joins_and_splits():
    assert joined("湖を望む", "(拍手)", "町です。舟が", "出ます。「乗りますか?」と聞きます。") == [
        "湖を望む町です。", "舟が出ます。", "「乗りますか?」と聞きます。",
    ]  # fmt: skip


def test_arrows_alone_decide_where_a_file_uses_them():
    assert joined("湖を望む→", "水路の町", "ここから先は", "舟で") == ["湖を望む水路の町", "ここから先は", "舟で"]


def test_grammar_decides_where_a_file_has_neither():
    shown = "湖の東に|橋を渡り|見えてくる水路の町|雨が多いため|舟が出ます 次は城です|きれいですね|鳥が飛ぶ|朝"
    assert joined(*shown.split("|")) == [
        "湖の東に橋を渡り見えてくる水路の町", "雨が多いため舟が出ます", "次は城です", "きれいですね", "鳥が飛ぶ", "朝",
    ]  # fmt: skip


def test_another_speaker_starts_another_sentence():
    assert joined("（客）この舟は", "（船頭）出ますよ。\n（客）はい。") == ["この舟は", "出ますよ。", "はい。"]


def test_a_speaker_or_a_sound_may_come_in_mid_line():
    assert joined("舟です。(拍手)", "乗ります。（客）はい。船頭≫どうぞ。") == [
        "舟です。",
        "乗ります。",
        "はい。",
        "どうぞ。",
    ]


def test_a_cue_with_neither_arrow_nor_stop_in_a_file_that_has_both():
    assert joined("湖を望む→", "町です", "橋を渡る", "舟。") == ["湖を望む町です", "橋を渡る舟。"]


def test_english_keeps_its_spaces_and_abbreviations():
    assert joined("Dr. Sato rows 1.5 km", "each day. Why?", "Well...", "he likes it.") == [
        "Dr. Sato rows 1.5 km each day.", "Why?", "Well... he likes it.",
    ]  # fmt: skip


def test_offsets_count_code_points():
    assert [sentence[:4] for sentence in join_cues(cues("𠮷野です。次は", "奈良。"))] == [(0, 0, 0, 5), (0, 5, 1, 3)]


@given(st.lists(st.text("町はをです。!?「」 .aB\n→(）𠮷", max_size=14), max_size=8))
def test_sentences_hold_all_the_text_once_and_match_their_spans(shown):
    given_cues = cues(*shown)
    sentences = join_cues(given_cues)
    texts = [cue.text for cue in given_cues]
    assert "".join("".join(each.text for each in sentences).split()) == "".join("".join(texts).split())
    for each in sentences:
        assert (
            span_text(texts[each.first_cue : each.last_cue + 1], each.start_offset, each.end_offset) == each.text != ""
        )


def test_threads_do_not_overwrite_each_others_words():
    texts = [f"{number}番の舟が出ます" for number in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: "".join(word.surface for word in tagger()(text)), texts)) == texts
