from django.urls import path

from annotator.transfer.views import imports, unplaced

app_name = "transfer"
urlpatterns = [
    path("imports/", imports.imports, name="imports"),
    path("imports/<int:import_id>/", imports.detail, name="import"),
    path("imports/<int:import_id>/confirm/", imports.confirm, name="confirm"),
    path("imports/<int:import_id>/delete/", imports.delete, name="delete"),
    path("imports/<int:import_id>/discard/", imports.discard, name="discard"),
    path("imports/<int:import_id>/corrects/", imports.corrects, name="corrects"),
    path("imports/<int:import_id>/undo/", imports.undo, name="undo"),
    path("imports/<int:import_id>/restore/", imports.restore, name="restore"),
    path("imports/clean/", imports.clean, name="clean"),
    path("imports/unplaced/", unplaced.unplaced, name="unplaced"),
    path("imports/unplaced/<int:line_id>/", unplaced.place, name="place"),
    path("imports/unplaced/<int:line_id>/discard/", unplaced.discard, name="discard-work"),
    path("programmes/delete/", imports.delete_programmes, name="delete-programmes"),
    path("programmes/<int:programme_id>/correct/", imports.correct, name="correct"),
]
