from django.core.files.base import ContentFile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.corpus.models import Cue, Programme, Sentence
from annotator.corpus.segments import segment_of_sentences
from annotator.labelling.models import Description, Mark
from annotator.review.models import Decision, Entry
from annotator.runs.models import Run, Scan, Suggestion
from annotator.search.models import Document
from annotator.text.sentences import span_text
from annotator.transfer.removal import work_held
from annotator.transfer.services import delete_import, import_files, start_import


def quoted(segment):
    cues = Cue.objects.filter(
        programme=segment.programme_id, position__range=(segment.first_cue.position, segment.last_cue.position)
    )
    return span_text([cue.text for cue in cues], segment.start_offset, segment.end_offset)


def test_work_stays_where_its_text_stands_and_the_rest_is_listed(segments, cast, files):
    files.counts(segments, {"lake.srt": files.srt()})
    recut, same, _ = (files.mark(segments, words, cast.annotator) for words in ("近江八幡", "橋", "舟"))
    kept, _ = (files.entry(segments, words, cast.editor) for words in ("橋", "鐘"))
    corrected = [
        "はじめに。",
        "湖の東に広がる水路の町、",
        "近江八幡です。朝から船が出ます。",
        files.LAKE[3],
        "夕方は静かです。",
    ]
    record = import_files(segments, {"lake.srt": files.srt(corrected, offset=1)})

    assert (record.summary["corrected"], record.summary["programmes"], record.summary["lost"]) == (1, 0, 2)
    assert {mark.pk: (quoted(mark), mark.start) for mark in Mark.objects.all()} == {
        recut.pk: ("湖の東に広がる水路の町、近江八幡です。", 6),
        same.pk: (files.LAKE[3], 16),
    }
    assert list(Entry.objects.values_list("pk", "start", "decision__start")) == [(kept.pk, 16, 16)]
    assert sorted(record.lost_work.values_list("kind", "author__username", "text")) == [
        ("decision", "editor", files.LAKE[4]), ("mark", "annotator", files.LAKE[2]),
    ]  # fmt: skip
    assert Document.objects.filter(tokens__contains=" 船 ").exists()
    assert not Document.objects.filter(tokens__contains=" 鐘 ").exists()


def test_a_preview_foresees_lost_work_and_known_labels_and_changes_nothing(segments, cast, files, run_jobs):
    marks = "file,start,end,label,key\nlake,15,19,negative,橋".encode()
    files.counts(segments, {"lake.srt": files.srt(), "marks.csv": marks})
    files.mark(segments, "鐘", cast.annotator)
    given = [ContentFile(files.srt(files.LAKE[:4]), "lake.srt"), ContentFile(marks, "marks.csv")]
    record = start_import(segments, given, preview=True, by=None)
    run_jobs()
    assert [report.counts for report in record.reports.all()] == [{"corrected": 1, "lost": 1}, {}]
    assert (Cue.objects.count(), Mark.objects.count(), record.lost_work.count()) == (5, 2, 0)


def test_sentences_that_people_joined_stay_joined(segments, files):
    files.counts(segments, {"lake.srt": files.srt()})
    first, second = Sentence.objects.all()[:2]
    Sentence.objects.filter(pk=first.pk).update(**segment_of_sentences([first, second]))
    second.delete()
    files.counts(segments, {"lake.srt": files.srt([*files.LAKE[:4], "夜になります。星が出ます。"])})
    assert [each.text for each in Sentence.objects.all()] == [
        "湖の東に広がる水路の町 近江八幡です。朝から舟が出ます。", files.LAKE[3], "夜になります。", "星が出ます。",
    ]  # fmt: skip


def test_a_corrected_programme_is_scanned_again_and_no_longer_signed_off(segments, cast, files):
    files.counts(segments, {"lake.srt": files.srt()})
    run = Run.objects.create(project=segments, number=1)
    Scan.objects.create(run=run, programme=segments.programmes.get())
    Suggestion.objects.create(**files.place(segments, "鐘"), run=run, score=0.5)
    segments.programmes.update(signed_off_at="2025-01-01T00:00Z", signed_off_by=cast.annotator)
    files.counts(segments, {"lake.srt": files.srt([*files.LAKE[:4], "夜になります。"])})
    assert (Scan.objects.count(), Suggestion.objects.count(), segments.programmes.get().signed_off_at) == (0, 0, None)


def test_a_description_stays_with_its_caption_and_goes_with_a_changed_one(descriptions, cast, files):
    pairs = [{"id": n, "video": "v", "caption": caption} for n, caption in enumerate(["A man rows.", "He wavs."])]
    files.counts(descriptions, {"a.jsonl": files.jsonl(*pairs)})
    for cue in Cue.objects.all():
        Description.objects.create(
            project=descriptions, programme=cue.programme, cue=cue, sentences=[cue.text], author=cast.annotator
        )
    record = import_files(descriptions, {"a.jsonl": files.jsonl(pairs[1] | {"caption": "He waves."})})
    assert list(Cue.objects.values_list("text", "descriptions__sentences")) == [
        ("A man rows.", ["A man rows."]),
        ("He waves.", None),
    ]
    assert record.lost_work.get().detail == "He wavs."


def test_a_corrected_segments_file_changes_labels_and_text_without_doubling(segments, files):
    one = {"id": "a", "programme": "p", "sentences": ["北の港、小樽です。"], "key": "小樽", "label": "negative"}
    two = one | {"id": "b", "sentences": ["小樽を立ちます。"]}
    files.counts(segments, {"s.jsonl": files.jsonl(one, two)})
    files.counts(
        segments, {"s.jsonl": files.jsonl(one | {"label": "positive"}, two | {"sentences": ["小樽を発ちます。"]})}
    )
    assert list(Mark.objects.values_list("text", "label")) == [
        ("北の港、小樽です。", "positive"),
        ("小樽を発ちます。", "negative"),
    ]
    assert Cue.objects.count() == 2


def test_unrelated_files_that_use_the_same_ids_replace_nothing(segments, descriptions, files):
    for text in ("北の港、小樽です。", "雪の峠を越えます。"):
        files.counts(segments, {"a.jsonl": files.jsonl({"id": 1, "sentences": [text], "key": "", "label": "negative"})})
    for text in ("A man rows.", "Two dogs run about."):
        files.counts(descriptions, {"a.jsonl": files.jsonl({"id": 1, "caption": text, "sentences": [text]})})
    assert (Mark.objects.count(), Description.objects.count()) == (2, 2)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    versions=st.lists(
        st.lists(st.sampled_from(["湖の", "町です。", "舟。橋の", "(拍手)", "𠮷野へ→"]), min_size=6, max_size=6),
        min_size=2,
        max_size=3,
    )
)
def test_after_any_correction_sentences_and_marks_quote_their_cues(segments, cast, files, versions):
    for texts in versions:
        files.counts(segments, {"lake.srt": files.srt([*texts, "おわり。"])})
        programme = segments.programmes.get()
        sentences = list(Sentence.objects.filter(programme=programme))
        assert "".join(each.text for each in sentences) == "".join(programme.cues.values_list("text", flat=True))
        assert all(quoted(each) == each.text.replace("\n", "") for each in [*sentences, *Mark.objects.all()])
        Mark.objects.create(
            **sentences[0].segment_fields(), category=segments.categories.first(), author=cast.annotator
        )


def test_deleting_an_import_counts_and_takes_its_work_and_leaves_the_rest(segments, cast, files, run_jobs):
    record = import_files(segments, {"lake.srt": files.srt()})
    files.counts(segments, {"other.srt": files.srt(["雪の峠です。"])})
    files.mark(segments, "橋", cast.annotator)
    files.mark(segments, "峠", cast.annotator)
    files.entry(segments, "鐘", cast.editor)
    assert work_held(record) == {
        "programmes": 1,
        "marks": 1,
        "descriptions": 0,
        "decisions": 1,
        "entries": 1,
        "imported": 0,
    }
    delete_import(record, by=cast.editor)
    assert segments.programmes.count() == 1
    run_jobs()
    left = [model.objects.count() for model in (Cue, Mark, Decision, Document)]
    assert (left, Programme.with_unpublished.count(), segments.imports.count()) == ([1, 1, 0, 1], 1, 1)
    assert files.counts(segments, {"lake.srt": files.srt()})["programmes"] == 1


def test_deleting_an_import_of_labels_ends_the_disputes_that_it_began(segments, cast, files, run_jobs):
    files.counts(segments, {"lake.srt": files.srt()})
    files.mark(segments, "橋", cast.annotator)
    record = import_files(segments, {"marks.csv": "file,start,end,label,key\nlake,15,19,negative,橋".encode()})
    assert set(Mark.objects.values_list("standing", flat=True)) == {"disputed"}
    delete_import(record, by=None)
    run_jobs()
    assert Mark.objects.values_list("author__username", "standing").get() == ("annotator", "settled")


def test_annotators_are_served_corrected_captions_and_those_whose_import_of_labels_is_deleted(
    descriptions, cast, files, api, run_jobs
):
    client, url = api(cast.annotator), f"/api/projects/{descriptions.pk}/"
    pair = {"id": 1, "video": "v", "caption": "He wavs."}
    files.counts(descriptions, {"a.jsonl": files.jsonl(pair)})
    record = import_files(descriptions, {"b.jsonl": files.jsonl(pair | {"sentences": []})})
    assert client.post(url + "next/").status_code == 204
    delete_import(record, by=None)
    run_jobs()
    assert client.post(url + "next/").data["id"] == Cue.objects.get(text="He wavs.").pk
    files.counts(descriptions, {"a.jsonl": files.jsonl(pair | {"caption": "He waves."})})
    assert client.post(url + "next/").data["id"] == Cue.objects.get(text="He waves.").pk
