from django.urls import path

from classifier import views

app_name = "classifier"
urlpatterns = [
    path("runs/<int:run_id>/subtrees/", views.gallery, name="gallery"),
    path("runs/<int:run_id>/subtrees/<int:number>/", views.subtree, name="subtree"),
    path("runs/test/", views.score_runs, name="test"),
    path("similar/", views.similar, name="similar"),
    path("similar/<int:job_id>/", views.similar_job, name="similar-job"),
    path("categories/", views.categories, name="categories"),
    path("categories/new/", views.edit_category, name="new-category"),
    path("categories/<int:category_id>/", views.edit_category, name="category"),
    path("categories/<int:category_id>/delete/", views.delete_category, name="delete-category"),
    path("starter/", views.use_starter, name="starter"),
    path("boosting-experiment/", views.experiment, name="experiment"),
]
