from django.urls import path

from annotator.teamwork import views

app_name = "teamwork"
urlpatterns = [
    path("team/", views.dashboard, name="dashboard"),
    path("team/agreement/", views.agreement, name="agreement"),
    path("team/disputes/", views.disputes, name="disputes"),
    path("team/notes/", views.notes, name="notes"),
    path("team/sharing/", views.sharing, name="sharing"),
]
