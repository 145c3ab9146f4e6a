"""Scores for rewrites. Importing this needs NumPy and SciPy only; an aligner loads its models when it is made.

measure = make_measure("rouge")
alignment = measure.align(["A man runs.", "He jumps."], ["A man runs."])
alignment.ae, alignment.missed  # 0.5, (1,)
"""

from .alignment import Alignment, Link
from .measure import Measure, make_measure, summarise
from .paraphrases import Paraphrases

__all__ = ["Alignment", "Link", "Measure", "Paraphrases", "make_measure", "summarise"]
