import json

import pytest

from rewriter.engine import english
from togaki.cli import main

REFERENCES = [
    {"id": "a", "caption": "A cook trims a leek and hums.", "sentences": ["A cook trims a leek.", "She hums."]},
    {"id": "b", "caption": "A title fades.", "sentences": []},
    {"id": "c", "caption": "Two divers wave.", "sentences": ["Two divers wave."]},
]
CANDIDATES = [
    {"id": "c", "sentences": ["Two divers wave.", "Bubbles rise."]},
    {"id": "a", "sentences": ["A cook trims a carrot."]},
    {"id": "b", "sentences": ["None"]},
]


@pytest.fixture
def togaki(tmp_path, monkeypatch, capsys):
    """`togaki(command, name=rows)` writes the files, then runs `togaki rewriter`."""
    monkeypatch.chdir(tmp_path)

    def run(command, **files):
        for name, rows in ({"references": REFERENCES, "candidates": CANDIDATES} | files).items():
            (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        main(["rewriter", *command.split()])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def means(summary):
    return [summary[name] for name in ("ae", "under_generation", "over_generation")]


def test_score_with_rouge_by_hand(togaki):
    (summary,) = togaki("score references candidates --aligner rouge")
    assert means(summary) == pytest.approx([2 / 3, 1 / 6, 1 / 6])


@pytest.mark.skipif(not english.is_available(), reason="the English pipeline is not installed")
def test_the_default_is_the_papers_mix_and_says_when_it_has_no_table(togaki, tmp_path):
    (summary,) = togaki("score references candidates")
    assert means(summary) == pytest.approx([1 / 2, 1 / 3, 1 / 6])
    assert summary["thresholds"] == {"missed": 0.99, "surplus": 0.5}
    assert "No paraphrase table" in summary["notes"][0]
    (tmp_path / "roots.csv").write_text("Leek,Carrot\n")
    (summary,) = togaki("score references candidates --paraphrases roots.csv")
    assert (summary["ae"], summary["notes"]) == (pytest.approx(2 / 3), [])


def test_without_the_parser_the_default_is_rouge_and_says_why(togaki, monkeypatch):
    monkeypatch.setenv("TOGAKI_ENGLISH_PIPELINE", "absent_pipeline")
    (summary,) = togaki("score references candidates")
    assert (summary["aligner"], summary["ae"]) == ("rouge", pytest.approx(2 / 3))
    assert "spacy download" in summary["notes"][1]
    with pytest.raises(SystemExit, match="absent_pipeline is not installed"):
        togaki("score references candidates --aligner sultan")


def test_a_caption_without_a_line_scores_nothing_even_when_its_reference_is_none(togaki):
    (summary,) = togaki("score references candidates --aligner rouge", candidates=CANDIDATES[:2])
    assert (summary["ae"], summary["unanswered"]) == (pytest.approx(1 / 3), 1)


@pytest.mark.parametrize(
    ("candidates", "options", "cause"),
    [
        ([], "", "candidates: This file has no captions"),
        (CANDIDATES * 2, "", "candidates, line 4: The id c appears twice"),
        ([{"id": "z", "sentences": []}], "", "candidates: None of its ids"),
        ([{"id": "a", "sentences": ["Hi."] * 201}], "", "candidates, line 1: .* at most 200 sentences"),
        (CANDIDATES, "--missed-threshold nan", "from 0 to 1"),
        (CANDIDATES, "--paraphrases absent.tsv", "absent.tsv: No such file"),
    ],
)
def test_bad_input_names_its_cause(togaki, candidates, options, cause):
    with pytest.raises(SystemExit, match=cause):
        togaki(f"score references candidates --aligner rouge {options}", candidates=candidates)


def test_retrieve_compares_the_captions_with_each_file(togaki):
    rows = togaki("retrieve references candidates --methods bm25", candidates=CANDIDATES[:1])
    assert [(row["pool"], row["mrr"]) for row in rows] == [("captions", 1), ("candidates", (1 / 2 + 1) / 2)]


def pairs(videos):
    return [
        {
            "id": str(video),
            "video": str(video),
            "action": ["Cooking", "Diving"][video % 2],
            "caption": f"A man lifts box {video} and smiles.",
            "sentences": [f"A man lifts box {video}.", "A man smiles."],
        }
        for video in videos
    ]


def test_the_experiment_trains_three_settings_and_writes_the_tables(togaki, tmp_path):
    command = "experiment train test out --epochs 1 --aligner rouge --methods tfidf"
    (summary,) = togaki(command, train=pairs(range(24)), test=pairs(range(24, 27)))
    for tags in ("none", "true", "random"):
        assert json.loads((tmp_path / "out" / tags / "rewriter.json").read_text())["options"]["tags"] == tags
        assert togaki(f"score test out/{tags}.jsonl --aligner rouge")[0]["ae"] == summary["ae"][tags]["mean"]
    assert f"| TF-IDF, Togaki | {summary['mrr']['tfidf']['captions']:.3f} |" in (tmp_path / "out/table3.md").read_text()
    assert len(list((tmp_path / "out").glob("table*"))) == 9


@pytest.mark.parametrize(
    ("train", "cause"), [(pairs(range(25)), "video 24 is in both"), (pairs(range(0, 24, 2)), "two different")]
)
def test_the_experiment_refuses_unfit_data_before_training(togaki, train, cause):
    with pytest.raises(SystemExit, match=cause):
        togaki("experiment train test out --aligner rouge --methods bm25", train=train, test=pairs([24]))
