import csv

from annotator.text.messages import Message
from rewriter.engine.evaluation import tables

TABLE = tables.manual_table({"none": 0.5, "true": None}, [Message("From a_b & <c>|\\input{d}.")])


def test_csv_has_our_figures_above_the_papers():
    assert list(csv.reader(TABLE.as_csv().removeprefix("\ufeff").splitlines()))[:3] == [
        ["", "no_tag", "true_tag", "rand_tag"],
        ["Togaki", "0.500", "", ""],
        ["the paper", "0.326", "0.700", "0.687"],
    ]


def test_every_format_says_that_the_data_differs():
    assert all("other data" in TABLE.render(extension) for extension in tables.FORMATS)


def test_text_stays_text():
    assert r"From a\_b \& <c>|\textbackslash{}input\{d\}." in TABLE.as_latex()
    assert r"From a_b & \<c\>\|\\input{d}." in TABLE.as_markdown()
    assert "| the paper | 0.326 | 0.700 | 0.687 |" in TABLE.as_markdown()
