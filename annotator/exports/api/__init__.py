from django.urls import path
from rest_framework.routers import SimpleRouter

from annotator.exports.api import changes, clips, files

router = SimpleRouter()
router.register("clip-lists", clips.ClipLists, "api-clip-lists")
router.register("clips", clips.Clips, "api-clips")
urlpatterns = [
    path("export/entries/", files.ExportEntries.as_view()),
    path("export/labels/", files.ExportLabels.as_view()),
    path("export/hits/", files.ExportHits.as_view()),
    path("changes/", changes.Feed.as_view()),
    *router.urls,
]
