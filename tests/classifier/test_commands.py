import json
import shutil
from importlib.resources import files
from pathlib import Path

import pytest

from togaki.cli import main

SMALL = ["--particles", "40", "--steps", "30", "--pool", "600"]


@pytest.fixture
def togaki(capsys):
    def run(*arguments):
        main(["classifier", *map(str, arguments)])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def write(path, *rows):
    path.write_text("\n".join(json.dumps(row) for row in rows))
    return path


def test_fit_predict_and_scan(togaki, samples, tmp_path):
    [summary] = togaki("fit", samples / "persons.jsonl", tmp_path / "new" / "model", "--category", "person", *SMALL)
    assert (summary["segments"], summary["positives"], summary["preset"]) == (52, 26, "best")
    assert summary["seconds"] > 0

    new = write(tmp_path / "new.jsonl", {"id": "a", "sentences": ["森鴎外は明治の小説家です。"], "key": "森鴎外"})
    [verdict] = togaki("predict", tmp_path / "new" / "model", new)
    assert verdict == {"id": "a", "label": "positive", "score": pytest.approx(0.8, abs=0.2)}

    found = togaki("scan", tmp_path / "new" / "model", samples / "michinoku.srt", samples / "hokuriku.srt")
    assert list(found[0]) == ["file", "start", "end", "key", "name", "score", "text"]
    pairs = {(row["file"], row["key"]) for row in found}
    assert {(str(samples / "michinoku.srt"), "松尾芭蕉"), (str(samples / "hokuriku.srt"), "道元")} <= pairs
    assert togaki("scan", tmp_path / "new" / "model", samples / "michinoku.srt", "--threshold", "1") == []


def test_the_experiment_prints_table_2(togaki, samples):
    gibbs, ada = togaki("experiment", samples / "places.jsonl", "--trials", "2", *SMALL)
    assert [(row["method"], row["trials"]) for row in (gibbs, ada)] == [("GibbsBoost", 2), ("AdaBoost", 1)]
    for row in (gibbs, ada):
        assert row["positive"]["correct"] + row["negative"]["correct"] == row["all"]["correct"] > 0.7 * 128
    assert ada["subtrees"] > gibbs["subtrees"]


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ({"key": "奈良"}, [], r'bad.jsonl, line 1: The key term "奈良" is not in its segment'),
        ({"key": " "}, [], r'bad.jsonl, line 1: "key" is missing'),
        ({}, [], "bad.jsonl: Training needs 5 segments of each kind: add 4 more positive and 5 more negative"),
        ({"label": "unsure"}, [], "add 5 more positive"),
        ({}, ["--nodes", "0"], "nodes must be a number from 1 to 12"),
        ({}, ["--beta", "nan"], "beta must be a number"),
        ({}, ["--preset", "paper", "--embedding"], "only with the preset best"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(togaki, tmp_path, row, options, message):
    path = write(
        tmp_path / "bad.jsonl", {"id": "a", "sentences": ["京都です。"], "key": "京都", "label": "positive"} | row
    )
    with pytest.raises(SystemExit, match=message):
        togaki("fit", path, tmp_path / "model", *options)
    assert not (tmp_path / "model").exists()


def test_a_folder_without_a_model_is_named(togaki, samples, tmp_path):
    with pytest.raises(SystemExit, match="holds no classifier"):
        togaki("scan", tmp_path, samples / "michinoku.srt")


@pytest.fixture
def television(tmp_path):
    return Path(shutil.copytree(files("classifier") / "demo", tmp_path / "television"))


def test_fit_on_marked_files_and_scan_with_the_starter(togaki, television, tmp_path):
    unseen = (television / "taiga-04.srt").rename(tmp_path / "unseen.srt")
    [summary] = togaki("fit", television / "marks.csv", tmp_path / "model", "--programmes", television, *SMALL)
    assert (summary["programmes"], summary["positives"]) == (6, 14)
    assert summary["segments"] > 50 and 0.5 < summary["recall"] <= 1
    assert "振徳堂" in {row["key"] for row in togaki("scan", tmp_path / "model", unseen)}
    assert "小村寿太郎" in {row["key"] for row in togaki("scan", "starter", unseen, "--category", "person")}
    with pytest.raises(SystemExit, match="finds the category place"):
        togaki("scan", tmp_path / "model", unseen, "--category", "person")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("taiga-09.srt,1,5,place,positive,柳川", "marks.csv, line 3: There is no file taiga-09.srt"),
        ("TAIGA-01,5000,5005,place,positive,柳川", "marks.csv, line 3: The programme has no text between"),
        ("taiga-01.srt,6,9,person,positive,長政", "no positive mark in the category place"),
    ],
)
def test_a_row_that_fits_nothing_is_named(togaki, television, tmp_path, row, message):
    table = television / "marks.csv"
    table.write_text(f"file,start,end,category,label,key\ntaiga-01.srt,6,9,place,negative,博多\n{row}\n")
    with pytest.raises(SystemExit, match=message):
        togaki("fit", table, tmp_path / "model", "--programmes", television)
    with pytest.raises(SystemExit, match="needs --programmes"):
        togaki("fit", table, tmp_path / "model")
    assert not (tmp_path / "model").exists()
