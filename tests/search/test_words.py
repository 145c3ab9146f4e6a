import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.search.words import highlights, readings, tokenise


def marked(text, term):
    return [text[start:end] for start, end in highlights(text, readings(term))]


@pytest.mark.parametrize(
    ("text", "term", "expected"),
    [
        ("古都、京都の朝です。", "京都", ["京都"]),
        ("東京都の西にある町です。", "京都", []),
        ("東京都の西にある町です。", "東京都", ["東京都"]),
        ("京都府と東京都を結びます。", "京都", ["京都"]),
        ("名物の団子を食べました。", "食べる", ["食べ"]),
        ("石畳の坂を歩きます。", "歩き", ["歩き"]),
        ("港のラーメンです。", "ﾗｰﾒﾝ", ["ラーメン"]),
        ("😀𠮷田さんはＪＲで京都へ。", "jr", ["ＪＲ"]),
        ("😀𠮷田さんは\n京都へ。", "京都", ["京都"]),
        ("A chef slices onions, then Sliced leeks.", "slicing", ["slices", "Sliced"]),
        ("The man's dog waits at the café.", "cafe", ["café"]),
        ("The man's dog waits.", "man", ["man"]),
        ("A woman waits.", "man", []),
        ("She plays ping-pong.", "ping pong", ["ping-pong"]),
    ],
)
def test_a_term_matches_whole_words_in_any_inflection(text, term, expected):
    assert marked(text, term) == expected
    tokens = tokenise([text])[0]
    assert any(f" {' '.join(phrase)} " in tokens for phrase in readings(term)) == bool(expected)


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("京都の寺 ab\t\n"), max_size=30))
def test_any_text_gives_plain_words_and_highlights_inside_it(text):
    words = tokenise([text])[0].split()
    assert not set("".join(words)) & set("\"'%_\\*")
    edges = [edge for span in highlights(text, [(word,) for word in words]) for edge in span]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
