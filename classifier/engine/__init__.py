"""The segment classifier, free of Django.

classifier = fit([Example(["京都は古い都です。"], "京都", True), ...])
classifier.predict([Example(["奈良は寺の町です。"], "奈良")])
scan(classifier, sentences)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from classifier.engine.categories import CATEGORIES, Category
    from classifier.engine.model import Classifier
    from classifier.engine.options import Options
    from classifier.engine.scanning import scan
    from classifier.engine.training import fit
    from classifier.engine.trees import Example

__all__ = ["CATEGORIES", "Category", "Classifier", "Example", "Options", "fit", "scan"]

_MODULES = {
    "CATEGORIES": "categories",
    "Category": "categories",
    "Classifier": "model",
    "Example": "trees",
    "Options": "options",
    "fit": "training",
    "scan": "scanning",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a web process that only reads the options does not load scikit-learn."""
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
