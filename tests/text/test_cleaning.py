import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.making import clean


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
        "≪舟が出ます≫",
        "≪舟が\n出ます",
        "舟が出ます≫",
        "《≪(船頭)舟が出ます➡》",
        "[ｽﾋﾟｰｶ](船頭)舟が出ます",
        "[ 回想 ]\n舟が出ます",
        "回想\n舟が出ます",
        "[SPEAKER_01] 舟が出ます",
        "船頭⇒舟が出ます",
        "（船頭(せんどう)）舟(ふね)が出ます―",
        "（汽笛の\n鳴る音）\n舟が出ます",
        "舟が出ます(汽笛の音)",
        "「(拍手)」\n舟が出ます",
        "-舟が出ます",
        "～♪\n舟が出ます",
    ],
)
def test_marks_go_and_the_words_stay(shown):
    assert clean(shown).text == "舟が出ます"


def test_a_live_speaker_goes_though_only_a_date_follows_on_the_line():
    assert clean("船頭⇒５月３日\n祭りの朝です。").text == "5月3日祭りの朝です。"


@pytest.mark.parametrize(
    "shown",
    [
        "[新]湖の旅",
        "開演は10:30です",
        "東京→大阪の旅",
        "湖(淡水)の魚",
        "①は…½です",
        "東京⇒大阪は近いです",
        "天正10年(1582年)",
        "詳しくはこちら(ページのリンク)です",
        "カレンダー(催しの予定表)",
        "うわ――っ",
        "A well-known pair -5 and 5 —",
        "3 < 5 and 5 > 3",
        "Note: f(g(x)) holds",
    ],
)
def test_what_only_looks_like_a_mark_stays(shown):
    assert clean(shown).text == shown


@pytest.mark.parametrize("arrow", ["→", "➡", "➨", "￫", "・", "➡＞", "―", "—》"])
def test_an_arrow_says_that_the_sentence_goes_on(arrow):
    cue = clean("ﾋﾞﾜ湖の町" + arrow)
    assert (cue.text, cue.continues) == ("ビワ湖の町", True)


@pytest.mark.parametrize(
    ("shown", "text"),
    [
        ("ジョン・\nスミスです", "ジョン・スミスです"),
        ("アメリカ\nテキサス州", "アメリカ テキサス州"),
        ("この舟は\n(ラジオ)♪～\n速いね", "この舟は速いね"),
        ("何も\n―本当か?", "何も\n本当か?"),
        ("（どうしよう…）", "どうしよう…"),
        ("〈羅生門〉は門です", "羅生門は門です"),
        ("((舟だ!))((乗れ!))", "舟だ!\n乗れ!"),
        ("- Row!\n- (sighs) Why?", "Row!\nWhy?"),
    ],
)
def test_words_among_marks_are_kept(shown, text):
    assert clean(shown).text == text


@pytest.mark.parametrize(
    ("shown", "word", "kana"),
    [
        ("滋賀県彦根(ひこね)市", "彦根", "ひこね"),
        ("ここは近江八幡（おうみはちまん）です", "近江八幡", "おうみはちまん"),
        ("あの関ヶ原(せきがはら)へ", "関ヶ原", "せきがはら"),
        ("町の上海(ｼｬﾝﾊｲ)", "上海", "シャンハイ"),
        ("船頭の森 一平(もり いっぺい)さん", "森 一平", "もり いっぺい"),
    ],
)
def test_a_reading_is_kept_with_its_word(shown, word, kana):
    cue = clean(shown)
    assert cue.readings == ((word, kana),)
    assert word in cue.text and kana not in cue.text


@pytest.mark.parametrize("shown", ["(拍手)\n舟です", "（鈴を鳴らす）\n舟です", "(sighs) A boat."])
def test_a_sound_is_no_speaker(shown):
    assert clean(shown).speaker == ""


MARKS = ["＜", "＞", "《", "》", "≪", "(森)", "♪", "☎", "[TV]", "→", "―", "\n", "。"]


@given(st.lists(st.sampled_from([*MARKS, "舟が出ます"]), max_size=9))
def test_no_run_of_marks_takes_speech_with_it(pieces):
    assert clean("".join(pieces)).text.count("舟が出ます") == pieces.count("舟が出ます")
