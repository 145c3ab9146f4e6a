from django.urls import path

from rewriter import views

app_name = "rewriter"
urlpatterns = [
    path("pretraining/", views.pretraining_sets, name="pretraining"),
    path("pretraining/<int:set_id>/delete/", views.delete_pretraining_set, name="delete-pretraining"),
]
