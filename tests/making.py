"""Stores cues exactly as a test gives them, which an import would clean first."""

from annotator.corpus.models import TrackKind
from annotator.corpus.publishing import show_tracks
from annotator.corpus.storing import CueRow, insert_cues, insert_sentences
from annotator.search.indexing import reindex_cues
from annotator.text.sentences import join_cues


def add_track(project, title, cues, task=None, programme=None, **details):
    """For the project's first task unless another is named, in a new programme unless one is given."""
    [kind] = [kind for kind in TrackKind if kind.task == (task or project.task)]
    track = project.tracks.create(
        programme=programme or project.programmes.create(title=title, **details),
        kind=kind,
        published=False,
        language=kind.task.language,
        cue_count=len(cues),
        duration=max((cue.end for cue in cues), default=None),
    )
    ids = insert_cues([(track.pk, at, CueRow.of(cue)) for at, cue in enumerate(cues)])
    sentences = join_cues(cues) if kind == TrackKind.SPEECH else []
    insert_sentences([(track.pk, at, sentence, ids) for at, sentence in enumerate(sentences)])
    reindex_cues(track)
    show_tracks(project, [track.pk])
    track.published = True
    return track
