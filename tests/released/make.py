"""Fills a home with one of everything that an upgrade must carry. It runs under version 0.1 alone:

    togaki migrate && togaki shell < make.py && togaki backup backup.zip

`home.zip` is that home's database and files.
"""

from django.core.files.base import ContentFile

from annotator.accounts.models import User
from annotator.corpus.services import change_programme
from annotator.labelling import describing, history, marking, media, passages
from annotator.projects.services import add_project, set_roles
from annotator.review.services import add_entry
from annotator.transfer.services import import_files
from classifier.services import save_category

PORT = [
    "＜瀬戸内の古い港、鞆(とも)です。＞",
    "船頭⇒潮を待つんです。",
    "朝から舟が出ます。",
    "橋の上に人が集まります。",
    "夕方には鐘が鳴ります。",
]


def srt(texts, hour=0):
    times = [f"{hour:02}:00:{at * 5:02},000 --> {hour:02}:00:{at * 5 + 4:02},000" for at in range(len(texts))]
    return "\n".join(f"{at + 1}\n{times[at]}\n{text}\n" for at, text in enumerate(texts)).encode()


def mark(programme, position, key):
    line = programme.sentence_set.get(position=position)
    place = passages.passage(line.first_cue, line.start_offset, line.last_cue, line.end_offset)
    marking.save_mark(travel.categories.first(), place, key, "positive", by=aoi)


aoi = User.objects.create(username="aoi")
travel, kitchen = add_project("Travel", "segments", by=None), add_project("Kitchen", "descriptions", by=None)
for project in (travel, kitchen):
    set_roles(project, aoi, ["manager"], by=None)

tape = "file,id,fps,start timecode\nport.srt,P1,25,10:00:00:00\ntable.csv,T1,29.97 NDF,10:00:00:00"
table = "in,out,text\n10:20:00:10,10:20:04:00,雪の峠を越えます。"
marks = "file,start,end,label,key\nport.srt,36010,36014,negative,舟"
texts = {
    "port.srt": srt([*PORT, "夜は星が出ます。"], 10),
    "snow.srt": srt(["雪の町、横手です。", "かまくらが並びます。"]),
}
import_files(travel, texts | {"m.csv": tape.encode(), "table.csv": table.encode(), "marks.csv": marks.encode()})
port, snow, pass_ = (travel.programmes.get(title=title) for title in ("port", "snow", "table"))
mark(port, 5, "星")
import_files(travel, {"port.srt": srt(PORT, 10)})  # which lists that mark as lost
first = port.sentence_set.first().text
mark(port, 0, first[first.index("鞆") : first.index("です")])
passages.join_sentences(port, 2, PORT[2], by=aoi)
add_entry(port, (3, 3), category=travel.categories.first(), key="鐘", by=aoi)
add_entry(pass_, (0, 0), category=travel.categories.first(), key="峠", by=aoi)
history.add_comment(port.cues.get(position=1), "話者を確認", by=aoi)
media.set_media(port, ContentFile(b"video", "clip.webm"), by=aoi)
marking.sign_off(port, by=aoi)
save_category(travel.categories.model(project=travel), {"name": "food", "key_label": "<food>"}, by=aoi)
marking.sign_off(snow, by=aoi)
change_programme(snow, external_id="P1", by=aoi)

pairs = b'{"id": "1", "video": "v", "start": 0, "end": 4, "caption": "A cook slices a pear."}'
import_files(kitchen, {"pairs.jsonl": pairs})
video = kitchen.programmes.get()
describing.save_description(video.cues.get(), ["A cook slices a pear."], by=aoi)
add_entry(video, (0, 0), sentences=["A cook slices a pear."], by=aoi)
