from django.urls import path

from annotator.exports.views import clips, files

app_name = "exports"
urlpatterns = [
    path("export/", files.export, name="entries"),
    path("export/labels/", files.export_labels, name="labels"),
    path("export/hits/", files.export_hits, name="hits"),
    path("clip-lists/", clips.clip_lists, name="clip-lists"),
    path("clip-lists/<int:list_id>/", clips.clip_list, name="clip-list"),
    path("clip-lists/<int:list_id>/delete/", clips.delete, name="delete-clip-list"),
    path("clip-lists/<int:list_id>/export/", clips.export, name="export-clips"),
    path("clips/<int:clip_id>/", clips.clip, name="clip"),
]
