"""File readers and writers. No Django."""

from annotator.formats.jsonl import read_pairs, read_segments
from annotator.formats.records import Cue, Pair, Segment
from annotator.formats.split_pairs import read_split_pairs
from annotator.formats.subrip import read_cues

__all__ = ["Cue", "Pair", "Segment", "read_cues", "read_pairs", "read_segments", "read_split_pairs"]
