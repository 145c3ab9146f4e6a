from django.urls import path

from annotator.labelling.views import media

app_name = "labelling"
urlpatterns = [
    path("programmes/<int:programme_id>/media/", media.page, name="media"),
    path("programmes/<int:programme_id>/media/file/", media.file, name="media-file"),
]
