import json

import pytest

from togaki.cli import main


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


@pytest.fixture
def pairs(examples, tmp_path):
    rows = [{"id": f"p{number}", **vars(example)} for number, example in enumerate(examples[:30])]
    return write(tmp_path / "pairs.jsonl", rows)


@pytest.fixture
def togaki(capsys):
    def run(*arguments):
        main(["rewriter", *map(str, arguments)])
        output, errors = capsys.readouterr()
        return [json.loads(line) for line in output.splitlines()], errors

    return run


def test_fit_then_predict(togaki, pairs, small_pointer, tmp_path):
    (tmp_path / "a.complex").write_text("Ann sang and Bo danced.\n")
    (tmp_path / "a.simple").write_text("Ann sang . Bo danced .\n")
    (tmp_path / "b.tsv").write_text("It rained and froze .\tIt rained . <::::> It froze .\n")
    pretrain = ["--pretrain", tmp_path / "a.complex", tmp_path / "b.tsv"]
    options = ["--preset", "pointer-generator", "--tags", "random", "--epochs", 1, "--seed", 3]
    (summary,), log = togaki("fit", pairs, tmp_path / "model", *options, *pretrain)
    assert (summary["preset"], summary["pretraining_pairs"]) == ("pointer-generator", 2)
    assert "development AE" in log

    captions = write(tmp_path / "captions.jsonl", [{"id": "a", "caption": "He waves."}, {"id": "b", "caption": "走る"}])
    rows, log = togaki("predict", tmp_path / "model", captions)
    assert list(rows[0]) == ["id", "sentences"]
    assert rows[1] == {"id": "b", "sentences": []}
    assert f"{captions}, line 2: The caption does not look like English" in log

    rows, _ = togaki("predict", tmp_path / "model", captions, "--details")
    assert list(rows[0]) == ["id", "sentences", "confidence", "sources", "notes", "by_rules"]


def test_bad_input_exits_with_the_file_and_the_cause(togaki, pairs, tmp_path):
    few = write(tmp_path / "few.jsonl", [{"id": "a", "caption": "He waves.", "sentences": []}])
    with pytest.raises(SystemExit, match=r"few.jsonl: Training needs .* 19 more"):
        togaki("fit", few, tmp_path / "model")
    assert not (tmp_path / "model").exists()
    with pytest.raises(SystemExit, match="not a rewriter's folder"):
        togaki("predict", tmp_path, pairs)
    with pytest.raises(SystemExit, match=r"absent.tsv: No such file"):
        togaki("fit", pairs, tmp_path / "model", "--pretrain", tmp_path / "absent.tsv")
