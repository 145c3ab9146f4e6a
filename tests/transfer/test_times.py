import json

import pytest
from django.urls import reverse

from annotator.exports.services import export_entries


def on_tape(project, files, rate, start, first_cue):
    manifest = f"file,fps,start timecode,url\nlake.srt,{rate},{start},https://media.example/a.mp4".encode()
    files.counts(project, {"lake.srt": files.srt(offset=first_cue), "m.csv": manifest})
    return project.programmes.get()


def exported(project):
    row = json.loads(b"".join(export_entries(project, "jsonl", by=None).chunks))
    return row["start"], row["start_timecode"]


@pytest.mark.parametrize(
    ("rate", "start", "first_cue", "words", "expected"),
    [
        ("25", "10:00:00:00", 35995, "舟", (5, "10:00:05:00")),
        ("25", "10:00:00:00", 35995, "湖", (0, "09:59:55:00")),
        ("29.97 NDF", "10:00:00:00", 36040, "湖", (40, "10:00:39:29")),
        ("29.97 DF", "10:00:00;00", 36005, "湖", (5, "10:00:05;00")),
        ("50i", "23:59:55:00", 86395, "舟", (10, "00:00:05:00")),
        ("25", "10:00:00:00", 5, "湖", (5, "10:00:05:00")),
    ],
)
def test_pages_search_the_api_and_the_export_agree(
    segments, cast, files, api, pages, rate, start, first_cue, words, expected
):
    programme = on_tape(segments, files, rate, start, first_cue)
    entry = files.entry(segments, words, cast.editor)
    assert exported(segments) == expected
    client, base = api(cast.editor), f"/projects/{segments.pk}/"
    for row in (client.get(f"/api{base}{route}").data["results"][0] for route in ("entries/", f"search/?q={words}")):
        assert (row["media_start"], row["start_timecode"]) == expected
    page, (seconds, timecode) = pages(cast.editor), expected
    for address in (programme.get_absolute_url(), f"{base}entries/", f"{base}search/?q={words}"):
        assert timecode in page.get(address).text
    timeline = page.get(reverse("review:open", args=[segments.pk]), {"cue": entry.first_cue_id}, follow=True)
    assert f"&t={seconds:.1f}#" in timeline.redirect_chain[0][0]
    assert f'data-start="{seconds:.1f}"' in timeline.text and timecode in timeline.text
    given = page.get(programme.get_absolute_url() + "transcript/").context["given"]
    assert expected in [(one["media_start"], one["start_timecode"]) for one in given["sentences"]]


def test_a_person_corrects_what_the_file_counts_and_it_stays_so(segments, cast, files, api):
    programme = on_tape(segments, files, "29.97 NDF", "10:00:00:00", 36040)
    files.entry(segments, "湖", cast.editor)
    url = f"/api{programme.get_absolute_url()}"
    [track] = api(cast.editor).get(f"{url}tracks/").data["results"]
    assert track["time_base"] == "tape"
    api(cast.editor).patch(
        f"/api/projects/{segments.pk}/tracks/{track['id']}/", {"time_base": "timecode", "time_offset": 1.001}
    )
    files.counts(segments, {"m.csv": b"file,title,start timecode\nlake.srt,Lake,10:00:00:00"})
    assert exported(segments) == (41.041, "10:00:41:00")
    assert api(cast.editor).patch(url, {"frame_rate": "25", "start_timecode": "10:00:00:27"}).status_code == 400
