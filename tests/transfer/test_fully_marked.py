from annotator.labelling.leases import next_item
from annotator.labelling.services import sign_off
from annotator.labelling.settled import finished_tracks
from annotator.transfer.services import delete_import, import_files

PLACES = "file,start,end,category,label,key\nlake.srt,0,9,place,positive,近江八幡\n"


def finished(project):
    return {
        each.name: sorted(one.programme.title for one in finished_tracks(each)) for each in project.categories.all()
    }


def test_a_table_of_places_finishes_places_alone_also_in_a_file_with_no_row(segments, cast, files):
    given = {"lake.srt": files.srt(), "rain.srt": files.srt(["雨です。"]), "marks.csv": PLACES.encode()}
    assert import_files(segments, given, fully_marked=True).summary["signed_off"] == 2
    assert finished(segments) == {"place": ["lake", "rain"], "person": []}
    sign_off(segments.tracks.get(programme__title="rain"), by=cast.annotator)
    assert finished(segments) == {"place": ["lake", "rain"], "person": ["rain"]}
    sign_off(segments.tracks.get(programme__title="rain"), False, by=cast.annotator)
    assert finished(segments) == {"place": ["lake", "rain"], "person": []}


def test_nothing_is_finished_without_marks_or_where_a_row_was_left_out(segments, files):
    import_files(segments, {"rain.srt": files.srt(["雨です。"])}, fully_marked=True)
    rows = PLACES + "lake.srt,900,905,place,positive,大津\n"
    import_files(segments, {"lake.srt": files.srt(), "marks.csv": rows.encode()}, fully_marked=True)
    assert finished(segments) == {"place": [], "person": []}


def test_deleting_the_import_takes_its_sign_off_back(segments, cast, files, run_jobs):
    import_files(segments, {"lake.srt": files.srt(), "rain.srt": files.srt(["雨です。"])})
    record = import_files(segments, {"marks.csv": PLACES.encode()}, fully_marked=True)
    assert finished(segments)["place"] == ["lake"]
    delete_import(record, by=None)
    run_jobs()
    assert finished(segments)["place"] == []
    assert next_item(segments, "segments", by=cast.annotator).track.programme.title == "lake"


def test_a_sign_off_does_not_cover_a_later_category_until_it_is_made_again(segments, cast, files):
    import_files(segments, {"lake.srt": files.srt()})
    sign_off(segments.tracks.get(), by=cast.annotator)
    segments.categories.create(name="food")
    assert finished(segments) == {"place": ["lake"], "person": ["lake"], "food": []}
    sign_off(segments.tracks.get(), by=cast.annotator)
    assert finished(segments)["food"] == ["lake"]
