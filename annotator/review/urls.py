from django.urls import path

from annotator.review import views

app_name = "review"
urlpatterns = [
    path("review/", views.suggestions, name="suggestions"),
    path("review/cards/", views.more_cards, name="cards"),
    path("review/decisions/", views.decisions, name="decisions"),
    path("review/decisions/<int:decision_id>/undo/", views.undo, name="undo"),
    path("review/bulk/", views.bulk, name="bulk"),
    path("review/bulk/accept/", views.accept_above, name="accept-above"),
    path("review/bulk/<int:batch_id>/undo/", views.undo_batch, name="undo-batch"),
    path("entries/", views.entries, name="entries"),
    path("entries/<int:entry_id>/", views.entry, name="entry"),
    path("programmes/open/", views.open_cue, name="open"),
    path("programmes/<int:programme_id>/timeline/", views.timeline, name="timeline"),
]
