from django.urls import path

from annotator.transfer import views

app_name = "transfer"
urlpatterns = [
    path("imports/", views.imports, name="imports"),
    path("imports/<int:import_id>/", views.detail, name="import"),
    path("imports/<int:import_id>/confirm/", views.confirm, name="confirm"),
    path("imports/<int:import_id>/delete/", views.delete, name="delete"),
    path("imports/<int:import_id>/lost-work/", views.lost_work, name="lost-work"),
    path("export/", views.export, name="export"),
    path("export/labels/", views.export_labels, name="export-labels"),
]
