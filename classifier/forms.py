import re
from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotator.corpus.models import Category
from annotator.pages.forms import Versioned
from annotator.projects.models import Project
from annotator.runs.interface import ModelNameField, OptionsForm
from classifier.engine.options import NUMBERS, Options
from classifier.engine.parsing import installed_parsers
from classifier.rules import LONGEST_LABEL

PARSER_NAMES = {"fugashi": "fugashi", "ginza": "GiNZA"}
MOST_WORDS = 100_000
LONGEST_QUERY = 1000


def _number_fields(names: Iterable[str]) -> dict[str, forms.Field]:
    return {
        option.name: (forms.IntegerField if isinstance(option.default, int) else forms.FloatField)(
            label=_(option.metadata["summary"]),
            initial=option.default,
            min_value=option.metadata["least"],
            max_value=option.metadata["most"],
        )
        for option in NUMBERS
        if option.name in names
    }


def engine_options(values: dict[str, Any]) -> Options:
    """From the cleaned values of `TrainingOptions` or `ExperimentForm`."""
    names = ["preset", "parser", *(option.name for option in NUMBERS)]
    embedding = values["embedding_model"] if values.get("embedding") else ""
    return Options(embedding=embedding, **{name: values[name] for name in names if name in values})


class TrainingOptions(OptionsForm):
    main = ("preset", "samples", "embedding")

    preset = forms.ChoiceField(
        label=_("Model"),
        initial="best",
        choices=[
            ("best", _("best: GibbsBoost, with the key's context, its setting and the wording")),
            ("paper", _("paper: GibbsBoost alone")),
            ("adaboost", _("adaboost: the paper's slow baseline")),
        ],
    )
    samples = forms.BooleanField(
        label=_("Build on the starter"),
        help_text=_(
            "For places and persons: model-labelled scripts that come with Togaki, so that a few marks go far."
        ),
        initial=True,
        required=False,
    )
    embedding = forms.BooleanField(
        label=_("Add a sentence-embedding model"),
        help_text=_("For best. More accurate, but it downloads 500 MB once, and scans are many times slower."),
        initial=False,
        required=False,
    )
    embedding_model = ModelNameField(
        "EMBEDDING_MODELS",
        label=_("Embedding model"),
        help_text=_("The server's operator can add hub ids and folders to TOGAKI_EMBEDDING_MODELS."),
    )
    parser = forms.ChoiceField(label=_("Parser"), initial="fugashi")
    positive_share = forms.FloatField(
        label=_("Share of candidates expected to be positive"),
        help_text=_("Leave it empty for the share in finished programmes."),
        required=False,
        min_value=0.001,
        max_value=0.999,
        widget=forms.NumberInput(attrs={"step": "any"}),
    )
    threshold = forms.FloatField(
        label=_("Lowest score to suggest"),
        help_text=_("Leave it empty for the one with the best expected F1."),
        min_value=0,
        max_value=1,
        required=False,
    )

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(project, *args, **kwargs)
        self.fields |= _number_fields({option.name for option in NUMBERS} - {"seed"})
        self.fields["parser"].choices = [(name, PARSER_NAMES[name]) for name in installed_parsers()]  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        """A run records the embedding model only if it uses one."""
        if not self.cleaned_data.get("embedding"):
            self.cleaned_data.pop("embedding_model", None)
        return self.cleaned_data


class _InCategory(forms.Form):
    category = forms.ModelChoiceField(
        Category.objects.none(), label=_("Category"), empty_label=None, to_field_name="name"
    )

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["category"].queryset = project.categories.all()  # type: ignore[attr-defined]


class ExperimentForm(_InCategory):
    segments = forms.IntegerField(label=_("Most segments of each kind"), initial=154, min_value=5, max_value=5000)
    trials = forms.IntegerField(label=_("Trials"), initial=5, min_value=1, max_value=100)

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(project, *args, **kwargs)
        self.fields |= _number_fields({option.name for option in NUMBERS} - {"folds"})


class SimilarForm(_InCategory):
    text = forms.CharField(
        label=_("Segment"),
        help_text=_("One sentence a line."),
        max_length=LONGEST_QUERY,
        widget=forms.Textarea(attrs={"rows": 3, "lang": "ja"}),
    )
    key = forms.CharField(label=_("Key term"), max_length=200, required=False)


class WordsField(forms.Field):
    """A list, typed with line breaks or commas between the words, and spaces too unless a word may hold one."""

    widget = forms.Textarea(attrs={"rows": 4, "lang": "ja"})

    def __init__(self, *, spaces: bool = True, **kwargs: Any) -> None:
        super().__init__(required=False, **kwargs)
        self.joiner, self.separators = (" ", r"[\s,、，]+") if spaces else ("\n", r"[\r\n\t,、，]+")

    def prepare_value(self, value: Any) -> Any:
        return self.joiner.join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        pieces = value if isinstance(value, list) else re.split(self.separators, value or "")
        words = list(dict.fromkeys(filter(None, map(str.strip, pieces))))
        if len(words) > MOST_WORDS or any(len(word) > 200 or "\0" in word for word in words):
            raise forms.ValidationError(_("A list holds at most 100,000 words, each of at most 200 characters."))
        return words


class CategoryForm(Versioned, forms.Form):
    name = forms.CharField(label=_("Name"), max_length=50, help_text=_("As files and the API spell it, such as dish."))
    terms = WordsField(
        label=_("Key terms"),
        spaces=False,
        help_text=_("Your own list, one a line. The keys of positive marks join it by themselves."),
    )
    suffixes = WordsField(
        label=_("Endings"), help_text=_("A noun that ends in one of these is a key term, as 石狩鍋 ends in 鍋.")
    )
    paraphrases = WordsField(
        label=_("Paraphrases"), help_text=_("Words that stand for a key term, such as 料理, 名物 and 味.")
    )
    katakana = forms.BooleanField(label=_("Unknown katakana names may be key terms"), required=False)
    dictionary_tags = WordsField(
        label=_("Parts of speech"),
        help_text=_("Words that UniDic tags so are key terms, such as 名詞-固有名詞-地名."),
        widget=forms.TextInput,
    )
    key_label = forms.CharField(label=_("Label for the key in trees"), max_length=LONGEST_LABEL, required=False)
    paraphrase_label = forms.CharField(
        label=_("Label for a paraphrase in trees"), max_length=LONGEST_LABEL, required=False
    )
