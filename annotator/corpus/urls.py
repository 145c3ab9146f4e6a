from django.urls import path

from annotator.corpus import views

app_name = "corpus"
urlpatterns = [
    path("programmes/<int:programme_id>/", views.programme, name="programme"),
    path("programmes/<int:programme_id>/details/", views.details, name="details"),
    path("programmes/<int:programme_id>/test/", views.set_test, name="set-test"),
]
