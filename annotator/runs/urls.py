from django.urls import path

from annotator.runs import views

app_name = "runs"
urlpatterns = [
    path("runs/", views.run_list, name="list"),
    path("runs/new/", views.train, name="train"),
    path("runs/compare/", views.compare, name="compare"),
    path("runs/upload/", views.upload, name="upload"),
    path("runs/<int:run_id>/", views.detail, name="detail"),
    path("runs/<int:run_id>/download/", views.download, name="download"),
    path("runs/<int:run_id>/promote/", views.promote, name="promote"),
    path("runs/<int:run_id>/scan/", views.scan, name="scan"),
    path("runs/<int:run_id>/delete/", views.delete, name="delete"),
]
