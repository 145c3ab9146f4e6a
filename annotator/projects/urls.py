from django.urls import path

from annotator.projects import views

app_name = "projects"
urlpatterns = [
    path("settings/", views.settings, name="settings"),
    path("members/", views.members, name="members"),
    path("members/<int:user_id>/", views.change_member, name="member"),
    path("audit/", views.audit_trail, name="audit"),
    path("settings/delete/", views.delete, name="delete"),
    path("settings/task/", views.add_other_task, name="add-task"),
]
