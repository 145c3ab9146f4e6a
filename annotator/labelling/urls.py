from django.urls import path

from annotator.labelling.views import items, own, work

app_name = "labelling"
urlpatterns = [
    path("label/", work.start, name="start"),
    path("label/next-programme/", work.next_programme, name="next-programme"),
    path("label/quick/", work.quick, name="quick"),
    path("label/quick/<int:category_id>/training/", work.training, name="training"),
    path("label/<int:category_id>/random-negatives/", work.random_negatives, name="random-negatives"),
    path("label/recent/", own.labels, name="recent"),
    path("label/recent/notes/", own.notes, name="own-notes"),
    path("label/history/", items.history, name="history"),
    path("programmes/<int:programme_id>/transcript/", work.transcript, name="transcript"),
    path("programmes/<int:programme_id>/descriptions/", items.captions, name="captions"),
    path("programmes/marks/<int:mark_id>/", items.mark, name="mark"),
    path("programmes/captions/<int:cue_id>/", items.caption, name="caption"),
    path("cues/<int:cue_id>/comment/", items.comment, name="comment"),
]
