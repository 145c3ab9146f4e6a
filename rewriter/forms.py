from dataclasses import fields
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotator.projects.models import Project
from annotator.runs.interface import ModelNameField, OptionsForm
from rewriter.engine.interface import MAX_EPOCHS, Options

RULES = "rules"
DEFAULTS = Options()
_OF_BEST, _OF_POINTER = ("base_model", "ask_rules"), ("beam_size", "coverage", "without")
UNUSED_BY = {
    "best": _OF_POINTER,
    "pointer-generator": _OF_BEST,
    RULES: ("pretraining", "epochs", "tags", "undescribed", *_OF_BEST, *_OF_POINTER),
}


class RewriterOptions(OptionsForm):
    preset = forms.ChoiceField(
        label=_("Model"),
        initial=DEFAULTS.preset,
        choices=[
            ("best", _("best: a pretrained model, fine-tuned")),
            ("pointer-generator", _("pointer-generator: the paper's model")),
            (RULES, _("rules: no training")),
        ],
        help_text=_(
            "best is the most accurate, and downloads its base model once. The pointer-generator needs thousands of "
            "descriptions. The rules need none."
        ),
    )
    pretraining = forms.MultipleChoiceField(
        label=_("Pre-training"), initial=[], required=False, widget=forms.CheckboxSelectMultiple
    )
    epochs = forms.IntegerField(
        label=_("Epochs"),
        required=False,
        min_value=1,
        max_value=MAX_EPOCHS,
        help_text=_("The most passes over the descriptions. Leave it empty to suit the data."),
    )
    tags = forms.ChoiceField(
        label=_("Tags"),
        initial=DEFAULTS.tags,
        choices=[("none", _("No tag")), ("true", _("The video's action label")), ("random", _("A wrong label"))],
        help_text=_("What is put before each caption."),
    )
    undescribed = forms.BooleanField(
        label=_("Learn from the rules too"),
        initial=True,
        required=False,
        help_text=_("While descriptions are few, the rules describe other captions for pre-training."),
    )
    base_model = ModelNameField(
        "BASE_MODELS",
        label=_("Base model"),
        help_text=_("For best. The server's operator can add hub ids and folders to TOGAKI_BASE_MODELS."),
    )
    ask_rules = forms.BooleanField(
        label=_("Ask the rules when unsure"),
        initial=DEFAULTS.ask_rules,
        required=False,
        help_text=_("For best. Their rewrite is taken where they are more confident than the model."),
    )
    beam_size = forms.IntegerField(
        label=_("Beam size"),
        initial=DEFAULTS.beam_size,
        min_value=1,
        max_value=16,
        help_text=_("For the pointer-generator."),
    )
    coverage = forms.BooleanField(
        label=_("Coverage"), initial=DEFAULTS.coverage, required=False, help_text=_("For the pointer-generator.")
    )
    without = forms.MultipleChoiceField(
        label=_("Departures to leave out"),
        initial=[],
        required=False,
        widget=forms.CheckboxSelectMultiple,
        choices=[
            ("reading", _("Reading the caption at the word just written")),
            ("depth", _("Two layers, with dot-product attention")),
            ("edits", _("A small vocabulary, with edits of endings")),
            ("spelling", _("Words' endings and case")),
            ("variations", _("Grafted and joined pairs")),
            ("averaging", _("A moving average of the weights")),
        ],
        help_text=_("For the pointer-generator. Without all six, it is the published model."),
    )

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(project, *args, **kwargs)
        field = self.fields["pretraining"]
        field.choices = [(one.name, one.name) for one in project.pretraining_sets.all()]  # type: ignore[attr-defined]
        if field.choices:  # type: ignore[attr-defined]
            self.main = ("preset", "pretraining")
        else:
            field.help_text = _("No set has been uploaded.")

    def clean(self) -> dict[str, Any]:
        """A run records only the options that its model uses."""
        unused = UNUSED_BY.get(self.cleaned_data.get("preset", ""), ())
        return {name: value for name, value in self.cleaned_data.items() if name not in unused}


def engine_options(options: dict[str, Any]) -> Options:
    return Options(**{field.name: options[field.name] for field in fields(Options) if field.name in options})


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = SeveralFiles

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class PretrainingForm(forms.Form):
    files = FilesField(label=_("Files"))  # type: ignore[assignment]
