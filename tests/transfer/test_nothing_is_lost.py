"""Random sequences of imports, corrections, decisions and undoings."""

import random
from contextlib import suppress

import pytest
from django.core.files.base import ContentFile

from annotator.corpus.models import Cue, Sentence
from annotator.exports.changes import changes_after
from annotator.exports.records import entry_records
from annotator.labelling import passages
from annotator.labelling.models import Activity, Description, Mark, SignOff
from annotator.labelling.services import add_comment, save_description, save_mark, sign_off
from annotator.review.models import Decision, Entry
from annotator.review.results import entries_of
from annotator.review.services import add_entry, correct_entry
from annotator.search.models import ROW_MASK, WHOLE_CUE, Document, DocumentKind
from annotator.text.messages import InputError
from annotator.text.progress import SILENT
from annotator.text.sentences import span_text
from annotator.transfer import removal, services
from annotator.transfer.models import UnplacedWork
from annotator.transfer.services import finish_import
from annotator.transfer.unplaced import discard_work, place_work, unplaced_in

WORDS = {
    "segments": ["湖の", "港町", "𠮷野へ", "舟が", "鐘楼を", "雪国の", "峠で", "朝市に", "鞆(とも)の", "、"],
    "descriptions": ["A man ", "rows ", "the boat ", "and waves ", "two dogs ", "slowly ", "jump ", "outside "],
}
ENDS = {"segments": ["です。", "です。", "ました。はい。", "→", ""], "descriptions": ["today."]}
WORK = {Mark: "mark", Description: "description", Decision: "decision", Activity: "comment"}


class Story:
    def __init__(self, project, cast, files, seed):
        self.project, self.cast, self.files, self.random = project, cast, files, random.Random(seed)
        self.made, self.cursor, self.mirrored = set(), "", {}

    def line(self, task):
        return "".join(self.random.choices(WORDS[task], k=3)) + self.random.choice(ENDS[task])

    def one(self, rows):
        rows = list(rows.order_by("pk"))
        if not rows:
            raise InputError("There is none.")
        return self.random.choice(rows)

    def track(self):
        return self.one(self.project.tracks)

    def previewed(self, record):
        """Confirm a preview. It must come true, and a correction must be undone exactly."""
        before, foreseen = self.state(), finish_import(record).summary
        assert self.state() == before
        record = finish_import(services.confirm_import(record, by=None))
        assert (record.state, record.summary) == ("finished", foreseen)
        if foreseen["corrected"] and self.random.random() < 0.3:
            finish_import(services.undo_import(record, by=None))
            assert self.state() == before

    def bring(self, name, lines, **options):
        file = ContentFile(self.files.srt(lines, offset=self.random.choice([0, 0, 2])), name)
        self.previewed(services.start_import(self.project, [file], preview=True, **options, by=None))

    def do_import(self):
        task = self.random.choice(self.project.tasks)
        self.bring(f"{self.random.choice('abc')}.srt", [self.line(task) for _ in range(6)])

    def do_correct(self):
        track = self.track()
        lines = [cue.raw for cue in track.cues.all()]
        for _ in range(self.random.randint(1, 3)):
            at, change = self.random.randrange(len(lines)), self.random.randrange(6)
            line, cut = lines[at], self.random.randrange(len(lines[at]))
            mended, recut = [line[:cut] + "x" + line[cut + 1 :]], [line[:cut], line[cut:]]
            lines[at : at + 1] = [
                mended,
                recut,
                [self.line(track.task)],
                [line, self.line(track.task)],
                [line, line],
                [],
            ][change]
            lines = [each for each in lines if each.strip()] or [self.line(track.task)]
        if self.random.random() < 0.2:
            lines.append(lines.pop(0))
        self.bring(track.file_name, lines, corrects=self.random.choice([track.programme, track.programme, None]))

    def do_clean(self):
        self.previewed(services.start_cleaning(self.project, preview=True, by=None))

    def do_merge(self):
        self.previewed(services.start_merge(self.track(), self.track().programme, preview=True, by=None))

    def do_label(self):
        track = self.track()
        if track.task == "descriptions":
            cue = self.one(track.cues.filter(descriptions=None))
            self.made.add(save_description(cue, [self.line(track.task)], links=[[[0, 1]]], by=self.cast.annotator)[0])
            return
        sentence = self.one(track.sentence_set)
        place = passages.passage(sentence.first_cue, sentence.start_offset, sentence.last_cue, sentence.end_offset)
        category = self.project.categories.first()
        self.made.add(save_mark(category, place, place["text"][:2], "positive", by=self.cast.annotator)[0])

    def do_decide(self):
        track = self.track()
        line = self.one(track.sentence_set if track.task == "segments" else track.cues)
        options = {"category": self.project.categories.first(), "key": line.text[1:4]}
        options = options if track.task == "segments" else {"sentences": [self.line("descriptions")]}
        decision = add_entry(track, (line.position, line.position), **options, by=self.cast.editor)
        self.made |= {decision, decision.entry}

    def do_reword(self):
        correct_entry(self.one(self.files.shown(Entry)), sentences=[self.line("descriptions")], by=self.cast.editor)

    def do_comment(self):
        self.made.add(add_comment(self.one(self.track().cues), self.line("descriptions"), by=self.cast.annotator)[0])

    def do_split_or_join(self):
        sentence = self.one(self.track().sentence_set)
        arguments = sentence.track, sentence.position, sentence.text
        if self.random.random() < 0.5:
            passages.join_sentences(*arguments, by=None)
        else:
            passages.split_sentence(*arguments, 3, by=None)

    def do_sign_off(self):
        sign_off(self.one(self.project.tracks.filter(kind="speech")), by=self.cast.annotator)

    def do_undo(self):
        finish_import(services.undo_import(self.one(self.project.imports.exclude(revisions=None)), by=None))

    def do_delete(self):
        services.finish_job(services.delete_import(self.one(self.project.imports), by=None))

    def do_restore(self):
        finish_import(services.restore_import(self.one(self.project.imports.exclude(deleted_at=None)), by=None))

    def do_place(self):
        place_work(self.one(unplaced_in(self.project)), (0, 0), by=None)

    def do_discard(self):
        line = self.one(unplaced_in(self.project))
        gone = {line.work, *Entry.objects.filter(decision=line.decision_id or 0)}
        discard_work(line, by=None)
        self.made -= gone

    def do_tidy(self):
        removal.tidy(self.project, SILENT)

    def state(self):
        """All that people see, without the ids of cues."""
        shown, place = (
            self.files.shown,
            ["track", "first_cue__position", "start_offset", "last_cue__position", "end_offset"],
        )
        place += ["text", "start", "end"]
        return [
            list(rows.values_list(*fields))
            for rows, fields in [
                (
                    self.project.tracks,
                    [
                        "pk",
                        "programme",
                        "programme__external_id",
                        "file_name",
                        "signed_off_at",
                        "signed_off_by",
                        "cue_count",
                    ],
                ),
                (shown(Cue), ["track", "start", "end", "text", "stored_raw"]),
                (shown(Sentence), [*place, "corrected", "readings"]),
                (shown(Mark), ["pk", *place, "key", "standing"]),
                (shown(Decision), ["pk", *place, "key"]),
                (shown(Entry), ["pk", *place, "key", "wording"]),
                (shown(Description), ["pk", "cue__position", "links"]),
                (shown(Activity), ["pk", "track", "cue__position"]),
                (shown(SignOff).order_by("pk"), ["pk"]),
                (unplaced_in(self.project).order_by(*WORK.values()), ["track", *WORK.values()]),
            ]
        ]

    def check(self):
        for made in self.made:
            row = type(made).objects.get(pk=made.pk)
            owner = row.decision if isinstance(row, Entry) else row
            listed = UnplacedWork.objects.filter(**{WORK[type(owner)]: owner}).first()
            assert owner.track_id == row.track_id and bool(listed) == bool(row.track.copy_of)
            home = listed.track if listed else row.track
            assert home.published or (home.source.import_record.restore_until and not home.copy_of)
        for model in (Sentence, Mark, Entry):
            for row in self.files.shown(model).select_related("first_cue", "last_cue"):
                assert row.track_id == row.first_cue.track_id == row.last_cue.track_id
                cues = Cue.objects.filter(track=row.track_id, position__range=[end[0] for end in row.extent])
                quoted = span_text([cue.text for cue in cues], row.start_offset, row.end_offset)
                assert "".join(quoted.split()) == "".join(row.text.split())
                assert model is not Mark or row.key in row.text
        for track in self.project.tracks.filter(kind="speech"):
            said, read = (
                "".join("".join(row.text for row in rows.all()).split()) for rows in (track.cues, track.sentence_set)
            )
            assert said == read
        changes, self.cursor, _ = changes_after(self.project, self.cursor, 1000, by=None)
        self.mirrored |= {change["id"]: change["entry"] for change in changes}
        exported = entry_records(self.project, entries_of(self.project), "")
        assert {pk: entry for pk, entry in self.mirrored.items() if entry} == {
            each.id: each.fields() for each in exported
        }
        assert set(self.project.programmes.all()) == {track.programme for track in self.project.tracks.all()}
        captions = {WHOLE_CUE + row.pk for row in self.files.shown(Cue).filter(track__kind="picture")}
        for kind, model, more in ((DocumentKind.ENTRY, Entry, set()), (DocumentKind.CUE, Sentence, captions)):
            indexed = self.files.shown(Document).filter(pk__range=kind.ids(self.project.pk))
            assert sorted(row.pk & ROW_MASK for row in indexed) == sorted(
                {row.pk for row in self.files.shown(model)} | more
            )


STEPS = {"import": 2, "correct": 7, "label": 5, "decide": 5, "undo": 3, "restore": 2, "place": 2}
STEPS |= dict.fromkeys(
    ["clean", "merge", "reword", "comment", "split_or_join", "sign_off", "delete", "discard", "tidy"], 1
)


@pytest.mark.parametrize(
    ("task", "seed"), [*(("segments", seed) for seed in range(3)), ("descriptions", 0), ("both", 0), ("both", 1)]
)
def test_no_label_or_entry_is_ever_lost(request, cast, files, task, seed):
    story = Story(request.getfixturevalue(task), cast, files, seed)
    for step in ["import", *story.random.choices(list(STEPS), list(STEPS.values()), k=45)]:
        print(step)
        with suppress(InputError):
            getattr(story, f"do_{step}")()
        story.check()
    assert story.made and story.project.imports.filter(summary__corrected__gt=0).exists()
