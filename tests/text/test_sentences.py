from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.text.japanese import tagger
from annotator.text.sentences import join_cues, span_text
from tests.text.making import cues, joined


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


@pytest.mark.parametrize(
    ("shown", "sentences"),
    [
        ("湖の東に位置する|港町 長浜|舟が出ます", "湖の東に位置する港町 長浜|舟が出ます"),
        ("舟は港に着いた|夜の長浜", "舟は港に着いた|夜の長浜"),
        ("舟に乗ろうよ\nうん|橋の\n先です", "舟に乗ろうよ|うん|橋の先です"),
        ("その舟は|えっ?", "その舟は|えっ?"),
        ("どうなの? 舟は|橋が見えた", "どうなの?|舟は|橋が見えた"),
        ("ますます増えますから見ていますね次です", "ますます増えますから見ていますね|次です"),
        ("“乗りますか?”|と聞いた", "“乗りますか?”と聞いた"),
        ("〝長浜駅〞\n着いたぞ", "〝長浜駅〞|着いたぞ"),
        ("湖の東を望む―|〝長浜城―〞|舟が出ます―|橋を渡る", "湖の東を望む〝長浜城〞|舟が出ます|橋を渡る"),
        ("（語り）舟の値段は―|（森）高いね", "舟の値段は|高いね"),
        ("乗れ!→|早く。→|「出ます。→|急いで」と言う。", "乗れ!|早く。|「出ます。急いで」と言う。"),
        ("♪「湖の上を」|♪「舟はゆく」|はい。", "「湖の上を」|「舟はゆく」|はい。"),
        ("＜ここは＞|＜水路の町＞|はい。", "ここは水路の町|はい。"),
    ],
)
def test_sentences_are_neither_glued_nor_chopped(shown, sentences):
    assert joined(*shown.split("|")) == sentences.split("|")


def test_speech_that_trails_off_ends_at_a_silence():
    assert joined("乗りたいけど", "舟がない", "待っていて", 3, "舟が来た") == [
        "乗りたいけど舟がない",
        "待っていて",
        "舟が来た",
    ]


def voices(*shown):
    return [(each.speaker, each.narration) for each in join_cues(cues(*shown))]


def test_a_name_is_carried_only_while_the_same_person_goes_on():
    assert voices("（森）舟です。乗ります。→", "どうぞ。\nはい。", "≫どうも。", "（林の声）またね。") == [
        ("森", False), ("森", False), ("森", False), ("", False), ("", False), ("林", False),
    ]  # fmt: skip


def test_narration_lasts_until_its_bracket_closes():
    assert [narration for _, narration in voices("＜湖です。", "広いです。", "町です＞\nはい。", "《昔ね。》")] == [
        True, True, True, False, False,
    ]  # fmt: skip


def test_a_narration_bracket_that_never_closes_takes_no_dialogue():
    assert voices("＜湖の→", "町です。", "はい。") == [("", True), ("", False)]


def test_a_narrator_goes_on_after_an_interruption_and_until_someone_chats():
    assert voices("（ナレーター）湖です―", "（森）広いね", "舟が出ます", "町が見えます", "きれいだね") == [
        ("ナレーター", True), ("森", False), ("ナレーター", True), ("ナレーター", True), ("", False),
    ]  # fmt: skip


def test_offsets_count_code_points():
    assert [sentence[:4] for sentence in join_cues(cues("𠮷野です。次は", "奈良。"))] == [(0, 0, 0, 5), (0, 5, 1, 3)]


@given(st.lists(st.text("町はをです。!?「」 .aB\n→(）𠮷＜＞≪≫―〝〞あ", max_size=14), max_size=8))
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
