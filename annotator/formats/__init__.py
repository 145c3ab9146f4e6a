"""File readers and writers. No Django."""

from annotator.formats.jsonl import read_pairs, read_segments
from annotator.formats.reading import read_cues
from annotator.formats.recleaning import clean_again
from annotator.formats.records import Cue, Pair, Segment
from annotator.formats.split_pairs import read_split_pairs

__all__ = ["Cue", "Pair", "Segment", "clean_again", "read_cues", "read_pairs", "read_segments", "read_split_pairs"]
