from django.urls import path

from annotator.media import views

app_name = "media"
urlpatterns = [
    path("programmes/<int:programme_id>/media/", views.page, name="page"),
    path("programmes/<int:programme_id>/media/file/", views.file, name="file"),
    path("programmes/<int:programme_id>/media/picture/", views.picture, name="picture"),
]
