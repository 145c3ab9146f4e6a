from django.urls import path

from annotator.authority import views

app_name = "names"
urlpatterns = [
    path("names/", views.names, name="names"),
    path("names/new/", views.add, name="add"),
    path("names/options/", views.options, name="options"),
    path("names/table/", views.table, name="table"),
    path("names/fill/", views.fill, name="fill"),
    path("names/history/", views.changes, name="changes"),
    path("names/history/<int:change_id>/undo/", views.undo, name="undo"),
    path("names/<int:name_id>/", views.name, name="name"),
    path("names/<int:name_id>/edit/", views.edit, name="edit"),
    path("names/<int:name_id>/merge/", views.merge, name="merge"),
    path("names/<int:name_id>/split/", views.split, name="split"),
    path("names/<int:name_id>/delete/", views.delete, name="delete"),
]
