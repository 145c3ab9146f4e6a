import pytest

from annotator.corpus.models import Cue, Sentence
from annotator.labelling.leases import next_item
from annotator.labelling.models import Activity, Description, Mark
from annotator.labelling.passages import join_sentences, split_sentence
from annotator.labelling.services import add_comment, sign_off
from annotator.review.models import Entry
from annotator.runs.models import Run, Scan, Suggestion
from annotator.search.finding import search
from annotator.transfer.models import UnplacedWork
from annotator.transfer.services import delete_import, import_files
from annotator.transfer.unplaced import place_work


def test_work_follows_its_words_and_the_rest_is_listed(segments, cast, files):
    files.counts(segments, {"lake.srt": files.srt()})
    recut, same, mended = (files.mark(segments, words, cast.annotator) for words in ("近江八幡", "橋", "朝から"))
    kept, _ = (files.entry(segments, words, cast.editor) for words in ("橋", "鐘"))
    corrected = [
        "はじめに。",
        "湖の東に広がる水路の町、",
        "近江八幡です。朝から船が出ます。",
        files.LAKE[3],
        "夕方は静かです。",
    ]
    record = import_files(segments, {"lake.srt": files.srt(corrected, offset=1)})

    assert [record.summary[name] for name in ("corrected", "programmes", "kept", "lost")] == [1, 0, 4, 1]
    assert {mark.pk: (mark.text, mark.start) for mark in files.shown(Mark)} == {
        recut.pk: ("湖の東に広がる水路の町、近江八幡です。", 6),
        same.pk: (files.LAKE[3], 16),
        mended.pk: ("朝から船が出ます。", 11),
    }
    assert list(files.shown(Entry).values_list("pk", "start", "decision__start")) == [(kept.pk, 16, 16)]
    assert list(record.unplaced_work.values_list("kind", "author__username", "text")) == [
        ("decision", "editor", files.LAKE[4])
    ]
    assert [len(search(segments, words, by=None)) for words in ("船", "鐘")] == [1, 0]


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("水路の街 近江八幡です。", "近江八幡"),
        ("水路の町 近江八万です。", "近江八万"),
        ("水路の町 近江八幡市でした。", "近江八幡"),
        ("水路の町 大津です。", None),  # The editor approved another name.
    ],
)
def test_an_entry_follows_a_small_change_with_its_key_and_wording(segments, cast, files, line, key):
    files.counts(segments, {"lake.srt": files.srt()})
    entry = files.entry(segments, "近江八幡", cast.editor)
    files.counts(segments, {"lake.srt": files.srt([files.LAKE[0], line, *files.LAKE[2:]])})
    expected = [(entry.pk, key, files.LAKE[0] + line)] if key else []
    assert list(files.shown(Entry).values_list("pk", "key", "wording")) == expected
    assert UnplacedWork.objects.count() == (key is None)


def test_work_follows_a_passage_that_moves_but_not_to_an_earlier_one_with_the_same_words(segments, cast, files):
    files.counts(segments, {"lake.srt": files.srt([*files.LAKE, "港に着きました。", "はい。", "港に着きました。"])})
    files.entry(segments, "舟", cast.editor)
    last = Sentence.objects.last()
    Mark.objects.create(**last.segment_fields(), category=segments.categories.first(), key="港", author=cast.annotator)
    files.correct(segments, [*files.LAKE[:2], *files.LAKE[3:], "港に着きました。", "はい。", "朝から舟が出ますよ。"])
    assert list(files.shown(Entry).values_list("wording", "start")) == [("朝から舟が出ますよ。", 30)]
    assert UnplacedWork.objects.get().kind == "mark"


def test_unplaced_work_returns_with_its_words_or_where_a_person_puts_it(segments, cast, files):
    files.counts(segments, {"lake.srt": files.srt()})
    entry, mark = files.entry(segments, "鐘", cast.editor), files.mark(segments, "鐘", cast.annotator)
    add_comment(Cue.objects.last(), "寺の名前は？", by=cast.annotator)
    assert files.correct(segments, [*files.LAKE[:4], "日暮れを告げる梵鐘の音。"]).summary["lost"] == 3
    place_work(UnplacedWork.objects.get(kind="decision"), (3, 3), key="梵鐘", by=cast.editor)
    assert files.shown(Entry).values_list("pk", "key", "wording").get() == (
        entry.pk,
        "梵鐘",
        "日暮れを告げる梵鐘の音。",
    )
    assert [hit.id for hit in search(segments, "梵鐘", kind="entry", by=None)[:5]] == [entry.pk]

    assert files.correct(segments, [*files.LAKE, "日暮れを告げる梵鐘の音。"]).summary["returned"] == 2
    assert (files.shown(Mark).get().uuid, files.shown(Activity).get().cue.text) == (mark.uuid, files.LAKE[4])
    assert not UnplacedWork.objects.exists()


def test_sentences_that_people_split_or_joined_stay_so_through_a_change_in_them(segments, files):
    files.counts(segments, {"lake.srt": files.srt()})
    track = segments.tracks.get()
    join_sentences(track, 1, files.LAKE[2], by=None)
    split_sentence(track, 0, track.sentence_set.first().text, 11, by=None)
    files.correct(
        segments, [files.LAKE[0], "水路の街 近江八幡です。", "朝から船が出ます。", files.LAKE[3], "夜です。星です。"]
    )
    assert [each.text for each in track.sentence_set.all()] == [
        "湖の東に広がる水路の街", "近江八幡です。", "朝から船が出ます。橋の上に人が集まります。",
        "夜です。", "星です。",
    ]  # fmt: skip


def test_new_text_is_scanned_and_served_again_and_a_mended_letter_keeps_the_sign_off(segments, cast, files):
    files.counts(segments, {"lake.srt": files.srt()})
    run = Run.objects.create(project=segments, number=1)
    Scan.objects.create(run=run, track=segments.tracks.get())
    Suggestion.objects.create(**files.place(segments, "鐘"), run=run, score=0.5)
    sign_off(segments.tracks.get(), by=cast.annotator)
    assert files.correct(segments, [*files.LAKE[:4], "夕方には金が鳴ります。"]).summary["reopened"] == 0
    assert (Scan.objects.count(), Suggestion.objects.count(), next_item(segments, "segments", by=cast.annotator)) == (
        0,
        0,
        None,
    )
    assert files.correct(segments, [*files.LAKE, "次は彦根です。"]).summary["reopened"] == 1
    assert next_item(segments, "segments", by=cast.annotator).track.signed_off_at is None


def test_a_description_follows_a_mended_caption_with_its_links_and_not_another(descriptions, cast, files):
    pairs = [{"id": n, "video": "v", "caption": caption} for n, caption in enumerate(["A man rows.", "He wavs twice."])]
    files.counts(descriptions, {"a.jsonl": files.jsonl(*pairs)})
    for cue in Cue.objects.all():
        fields = {"sentences": [cue.text], "links": [[[3, 7], [8, 11]]], "author": cast.annotator}
        Description.objects.create(project=descriptions, track=cue.track, cue=cue, **fields)
    changed = pairs[0] | {"caption": "Two dogs bark."}, pairs[1] | {"caption": "He waves twice."}
    record = import_files(descriptions, {"a.jsonl": files.jsonl(*changed)})
    assert files.shown(Description).values_list("cue__text", "links").get() == ("He waves twice.", [[[3, 8], [9, 12]]])
    assert record.unplaced_work.get().detail == "A man rows."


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
    assert files.shown(Cue).count() == 2


def test_unrelated_files_that_use_the_same_ids_replace_nothing(segments, descriptions, files):
    for text in ("北の港、小樽です。", "雪の峠を越えます。"):
        files.counts(segments, {"a.jsonl": files.jsonl({"id": 1, "sentences": [text], "key": "", "label": "negative"})})
    for text in ("A man rows.", "Two dogs run about."):
        files.counts(descriptions, {"a.jsonl": files.jsonl({"id": 1, "caption": text, "sentences": [text]})})
    assert (Mark.objects.count(), Description.objects.count()) == (2, 2)


def test_deleting_an_import_of_labels_ends_the_disputes_that_it_began(segments, cast, files, run_jobs):
    files.counts(segments, {"lake.srt": files.srt()})
    files.mark(segments, "橋", cast.annotator)
    record = import_files(segments, {"marks.csv": "file,start,end,label,key\nlake,15,19,negative,橋".encode()})
    assert set(Mark.objects.values_list("standing", flat=True)) == {"disputed"}
    delete_import(record, by=None)
    run_jobs()
    assert files.shown(Mark).values_list("author__username", "standing").get() == ("annotator", "settled")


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
    assert client.post(url + "next/").data["id"] == files.shown(Cue).get(text="He wavs.").pk
    files.counts(descriptions, {"a.jsonl": files.jsonl(pair | {"caption": "He waves."})})
    assert client.post(url + "next/").data["id"] == files.shown(Cue).get(text="He waves.").pk
