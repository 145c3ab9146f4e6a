from django.urls import path

from annotator.exports import views

app_name = "exports"
urlpatterns = [
    path("export/", views.export, name="entries"),
    path("export/labels/", views.export_labels, name="labels"),
]
