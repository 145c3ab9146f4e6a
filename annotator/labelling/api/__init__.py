"""The routes of labelling, a module for each subject."""

from django.urls import path
from rest_framework.routers import SimpleRouter

from annotator.labelling.api import descriptions, history, marks, programmes, queue

router = SimpleRouter()
router.register("descriptions", descriptions.Descriptions, "api-descriptions")
router.register("captions", descriptions.Captions, "api-captions")
router.register("marks", marks.Marks, "api-marks")
router.register("programmes", programmes.ProgrammeWork, "api-programme-work")

urlpatterns = [
    path("next/", queue.Next.as_view(), name="api-next"),
    *router.urls,
    path("leases/", queue.Leases.as_view()),
    path("skips/", queue.Skips.as_view()),
    path("key-terms/", marks.KeyTerms.as_view()),
    path("random-negatives/", marks.RandomNegatives.as_view()),
    path("comments/", history.Comments.as_view()),
    path("history/", history.History.as_view()),
]
