import io
import json
import zipfile

import pytest

from annotator.corpus.models import Sentence
from annotator.corpus.segments import segment_of_sentences
from annotator.formats.timecodes import clock
from annotator.labelling.models import Mark
from annotator.review.entries import entries_added
from annotator.review.models import Decision, Entry
from annotator.transfer.services import import_files


class Files:
    """Makes files, imports them, and does people's work on the result."""

    LAKE = [
        "湖の東に広がる",
        "水路の町 近江八幡です。",
        "朝から舟が出ます。",
        "橋の上に人が集まります。",
        "夕方には鐘が鳴ります。",
    ]

    def srt(self, texts=LAKE, offset=0):
        cues = (f"{clock(at * 5 + offset)} --> {clock(at * 5 + offset + 4)}\n{text}\n" for at, text in enumerate(texts))
        return "\n".join(cues).encode()

    def jsonl(self, *rows):
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()

    def zip(self, files):
        with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return stream.getvalue()

    def counts(self, project, files):
        """Import, and return the summary's figures other than zeros and the number of files."""
        summary = import_files(project, files).summary
        return {name: count for name, count in summary.items() if count and name != "files"}

    def correct(self, project, texts, archive_id="lake", **options):
        """Replace a programme's text, however different it is."""
        programme = project.programmes.get(external_id=archive_id)
        return import_files(project, {f"{archive_id}.srt": self.srt(texts, **options)}, corrects=programme)

    def shown(self, model):
        return model.objects.filter(track__published=True)

    def place(self, project, words):
        return segment_of_sentences([Sentence.objects.get(track__in=project.tracks.all(), text__contains=words)])

    def mark(self, project, words, author, **fields):
        fields = {"category": project.categories.first(), "key": words, "label": "positive"} | fields
        return Mark.objects.create(**self.place(project, words), author=author, **fields)

    def entry(self, project, words, editor, **fields):
        shared = self.place(project, words) | {"project": project, "category": project.categories.first(), "key": words}
        decision = Decision.objects.create(**shared, verdict="add", by=editor)
        entry = Entry.objects.create(**shared, decision=decision, wording=shared["text"], approver=editor, **fields)
        entries_added.send(Entry, project_id=project.pk, entries=[entry])
        return entry


@pytest.fixture
def files():
    return Files()
