"""The paper's three tables, with its figures beside ours, as CSV, Markdown and LaTeX."""

import csv
import io
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from annotator.text.messages import Message, gettext_noop

# The paper's names for the three tag settings, and for the captions left as they are.
COLUMNS = {"captions": "norm_cap", "none": "no_tag", "true": "true_tag", "random": "rand_tag"}
METHOD_NAMES = {"tfidf": "TF-IDF", "bert": "BERT", "bm25": "BM25"}
PAPER_MANUAL = {"none": 0.326, "true": 0.700, "random": 0.687}
PAPER_AUTOMATIC = {"none": 0.279, "true": 0.641, "random": 0.630}
PAPER_RETRIEVAL = {
    "tfidf": {"captions": 0.951, "none": 0.682, "true": 0.932, "random": 0.931},
    "bert": {"captions": 0.785, "none": 0.414, "true": 0.829, "random": 0.821},
    "bm25": {"captions": 0.939, "none": 0.628, "true": 0.919, "random": 0.917},
}
DATA_DIFFERS = Message(
    "The paper's figures (Hirakawa, Kobayashi and Hayashi) come from other data, which is not public. "
    "Compare the order of the settings, not the values."
)
FORMATS = {"csv": "text/csv", "md": "text/markdown", "tex": "application/x-tex"}
LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}

Figures = Mapping[str, float | None]
Translate = Callable[[str], str]


@dataclass(frozen=True)
class Table:
    """Text in one language. A cell is empty while its figure is not known."""

    number: int
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str]

    def render(self, extension: str) -> str:
        return {"csv": self.as_csv, "md": self.as_markdown, "tex": self.as_latex}[extension]()

    def as_csv(self) -> str:
        output = io.StringIO()
        csv.writer(output).writerows([self.header, *self.rows, [], *([note] for note in self.notes)])
        # Excel reads UTF-8 only after a byte order mark.
        return "\ufeff" + output.getvalue()

    def as_markdown(self) -> str:
        def escape(text: str) -> str:
            return re.sub(r"([\\`*\[\]<>|]|\b_|_\b)", r"\\\1", " ".join(text.split()))

        rule = ["---"] + ["---:"] * (len(self.header) - 1)
        lines = ["| " + " | ".join(map(escape, row)) + " |" for row in (self.header, rule, *self.rows)]
        return "\n\n".join([f"**{self.title}**", "\n".join(lines), *map(escape, self.notes)]) + "\n"

    def as_latex(self) -> str:
        def escape(text: str) -> str:
            return re.sub(r"[\\~^#$%&_{}]", lambda found: LATEX.get(found[0], "\\" + found[0]), " ".join(text.split()))

        header, *rows = (" & ".join(map(escape, row)) + r" \\" for row in (self.header, *self.rows))
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{escape(self.title)}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}",
            *(r"\hline", header, r"\hline", *rows, r"\hline"),
            r"\end{tabular}",
            rf"\par\smallskip{{\footnotesize {escape(' '.join(self.notes))}}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def manual_table(ours: Figures, notes: list[Message], translate: Translate = str) -> Table:
    return _table(1, gettext_noop("AE by manual alignment"), {"": (ours, PAPER_MANUAL)}, notes, translate)


def automatic_table(ours: Figures, notes: list[Message], translate: Translate = str) -> Table:
    return _table(2, gettext_noop("AE by automatic alignment"), {"": (ours, PAPER_AUTOMATIC)}, notes, translate)


def retrieval_table(ours: Mapping[str, Figures], notes: list[Message], translate: Translate = str) -> Table:
    groups = {f"{name}, ": (ours.get(method, {}), PAPER_RETRIEVAL[method]) for method, name in METHOD_NAMES.items()}
    return _table(3, gettext_noop("Retrieval, as mean reciprocal rank"), groups, notes, translate)


def _table(
    number: int, title: str, groups: Mapping[str, tuple[Figures, Figures]], notes: list[Message], translate: Translate
) -> Table:
    columns = list(next(iter(groups.values()))[1])
    rows = [
        [prefix + source, *("" if figures.get(column) is None else f"{figures[column]:.3f}" for column in columns)]
        for prefix, both in groups.items()
        for source, figures in zip(("Togaki", translate(gettext_noop("the paper"))), both, strict=True)
    ]
    texts = [note.render(translate) for note in (*notes, DATA_DIFFERS)]
    return Table(number, translate(title), ["", *(COLUMNS[column] for column in columns)], rows, texts)
