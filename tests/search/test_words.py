import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.search.query import parse
from annotator.search.words import highlights, substring, tokenise
from annotator.text.folding import sound
from annotator.text.messages import InputError


def marked(text, query):
    """What is highlighted, which is something if and only if the text's document matches."""
    phrases, tokens = parse(query).phrases, tokenise(text).text
    spans = [text[start:end] for start, end in highlights(text, phrases)]
    assert any(substring(phrase) in tokens for phrase in phrases) == bool(spans)
    return spans


@pytest.mark.parametrize(
    ("text", "term", "expected"),
    [
        ("古都、京都の朝です。", "京都", "京都"),
        ("東京都の西にある町です。", "京都", ""),
        ("京都府と東京都を結びます。", "京都", "京都"),
        ("名物の団子を食べました。", "食べる", "食べ"),
        ("石畳の坂を歩きます。", "歩き", "歩き"),
        ("港のラーメンです。", "ﾗｰﾒﾝ", "ラーメン"),
        ("港のﾊﾟﾝ屋です。", "パン", "ﾊﾟﾝ"),
        ("😀𠮷田さんはＪＲで京都へ。", "jr", "ＪＲ"),
        ("😀𠮷田さんは\n京都へ。", "京都", "京都"),
        # the kana between a name's kanji
        ("海辺の茅ヶ崎市です。", "茅が崎", "茅ヶ崎"),
        ("八ケ岳に登ります。", "八ヶ岳", "八ケ岳"),
        ("官庁の町、霞が関です。", "霞ヶ関", "霞が関"),
        ("江ノ島へ渡ります。", "江の島", "江ノ島"),
        ("3カ月かかります。", "3ヶ月", "3カ月"),
        # old and variant kanji
        ("町は葛\U000e0100城市です。", "葛城", "葛\U000e0100城"),
        ("𠮷田さんです。", "吉田", "𠮷田"),
        ("広島の港です。", "廣島", "広島"),
        ("金澤の町です。", "金沢", "金澤"),
        ("渡邉さんと渡邊さん。", "渡辺", "渡邉 渡邊"),
        ("長嶋さんです。", "長島", "長嶋"),
        ("塩竈の港です。", "塩竃", "塩竈"),
        ("辻\U000e0100堂の海です。", "辻堂", "辻\U000e0100堂"),
        ("手紙に封をします。", "峰", ""),
        # loan words
        ("バイオリンを弾きます。", "ヴァイオリン", "バイオリン"),
        ("ヴェトナムの朝です。", "ベトナム", "ヴェトナム"),
        ("ギリシャの島です。", "ギリシア", "ギリシャ"),
        ("コンピューターです。", "コンピュータ", "コンピューター"),
        ("ビールを飲みます。", "ビル", ""),
        # kana and romaji
        ("古都、京都の朝です。", "きょうと", "京都"),
        ("古都、京都の朝です。", "Kyōto", "京都"),
        ("東京都の教頭です。", "Kyoto", ""),
        ("運河の町、小樽市です。", "オタル", "小樽"),
        ("運河の町、小樽市です。", "Otaru-shi", "小樽市"),
        ("坂の上の清水寺です。", "Kiyomizudera", "清水寺"),
        ("奈良の東大寺です。", "とうだいじ", "東大寺"),
        ("名勝、天橋立です。", "Amanohashidate", "天橋立"),
        ("新橋の駅です。", "Shimbashi", "新橋"),
        ("富士山が見えます。", "huzisan", "富士山"),
        ("織田信長の城です。", "おだのぶなが", "織田信長"),
        ("織田信長の城です。", '"Oda Nobunaga"', "織田信長"),
        ("大野の町です。", "おの", ""),
        ("パリの朝です。", "Paris", "パリ"),
        # parts of compounds
        ("福井県内の寺です。", "福井県", "福井県"),
        ("大阪城下の町です。", "大阪城", "大阪城"),
        ("東寺と山寺と金閣寺です。", "寺", "東寺 山寺 寺"),
        ("姫路城です。", "城", "城"),
        ("宮城と茨城です。", "城", ""),
        ("神奈川の長谷川さんです。", "川", ""),
        ("広島と鹿児島です。", "島", ""),
        # English
        ("A chef slices onions, then Sliced leeks.", "slicing", "slices Sliced"),
        ("The man's dog waits at the café.", "cafe", "café"),
        ("The man's dog waits.", "man", "man"),
        ("A woman waits.", "man", ""),
        ("She plays ping-pong.", '"ping pong"', "ping-pong"),
        ("He went home, and she has gone too.", "goes", "went gone"),
        ("The children ate.", "child eating", "children ate"),
        ("A dog is running away.", '"ran away"', "running away"),
    ],
)
def test_a_term_matches_its_spellings_and_nothing_else(text, term, expected):
    assert " ".join(marked(text, term)) == expected


def test_kana_and_each_romanisation_sound_alike():
    assert {sound(one) for one in ("しんじゅく", "シンジュク", "Shinjuku", "sinzyuku")} == {"shinjuku"}
    assert {sound(one) for one in ("はっちょうぼり", "Hatchōbori", "hattyoubori")} == {"hacchobori"}
    assert {sound(one) for one in ("おおの", "Ohno", "Ôno")} == {"ono"}


@pytest.mark.parametrize(
    ("typed", "groups", "excluded"),
    [
        ("dog cat", [["dog"], ["cat"]], []),
        ("red dog OR cat ＯＲ cow", [["red"], ["dog", "cat", "cow"]], []),
        ('"red dog" | cat -"old cow" －hen', [["red dog", "cat"]], ["old cow", "hen"]),
        ("dog or cat", [["dog"], ["or"], ["cat"]], []),
        ('OR "OR" well-fed - dog', [["or"], ["or"], ["well fed"], ["dog"]], []),
        ("「京都 寺」　−奈良", [["京都 寺*"]], ["奈良"]),
        ("", [], []),
    ],
)
def test_a_query_takes_quotes_or_and_a_minus(typed, groups, excluded):
    query = parse(typed)
    assert [[" ".join(term.written[0]) for term in group] for group in query.groups] == groups
    assert [" ".join(term.written[0]) for term in query.excluded] == excluded


@pytest.mark.parametrize("typed", ["dog OR -cat", "-dog OR cat"])
def test_a_minus_beside_or_is_refused(typed):
    with pytest.raises(InputError, match="one side of OR"):
        parse(typed)


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(codec="utf-8") | st.sampled_from("京都の寺ヶﾊﾟ廣\ufe00 ab\t\n"), max_size=12))
def test_any_text_gives_plain_words_and_highlights_inside_it(text):
    words = tokenise(text, speaker=text, readings=[(text, text)], key=text).text.split()
    assert not set("".join(words)) & set("\"'%_\\*")
    phrases = [(word,) for word in words]
    if query := parse(text.replace("|", "")):
        phrases += query.phrases
        assert not {letter for phrase in phrases for letter in "".join(phrase)} & set("\"'%_\\")
    edges = [edge for span in highlights(text, phrases) for edge in span]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
