from annotator.labelling.passages import join_sentences, split_sentence
from annotator.search.finding import search

CUES = ["＜古い港、鞆(とも)です。＞", "（船頭）潮を待つんです。"]


def spoken(project):
    return list(project.tracks.get().sentence_set.values_list("speaker", "narration", "readings"))


def test_speakers_narration_and_readings_are_stored_shown_and_found(segments, cast, files, api, pages):
    files.counts(segments, {"port.srt": files.srt(CUES)})
    programme = segments.programmes.get()
    assert spoken(segments) == [("", True, [["鞆", "とも"]]), ("船頭", False, [])]
    for route in ("cues", "sentences"):
        rows = api(cast.editor).get(f"/api{programme.get_absolute_url()}{route}/").data["results"]
        assert [(row["speaker"], row["narration"], row["readings"]) for row in rows] == spoken(segments)
    assert ">船頭<" in pages(cast.editor).get(programme.get_absolute_url()).text
    assert [hit.text for hit in search(segments, "船頭", by=None)[:5]] == ["潮を待つんです。"]
    assert [hit.text for hit in search(segments, "とも", by=None)[:5]] == ["古い港、鞆です。"]


def test_they_stay_right_when_sentences_are_split_and_joined(segments, files):
    files.counts(segments, {"port.srt": files.srt(CUES)})
    track = segments.tracks.get()
    (joined,) = join_sentences(track, 0, "古い港、鞆です。", by=None)
    assert spoken(segments) == [("", True, [["鞆", "とも"]])]
    split_sentence(track, 0, joined.text, 8, by=None)
    split_sentence(track, 0, "古い港、鞆です。", 4, by=None)
    assert spoken(segments) == [("", True, []), ("", True, [["鞆", "とも"]]), ("船頭", False, [])]
