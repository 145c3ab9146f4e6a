from django.urls import include, path

from rewriter.evaluation.views import experiments, home, runs, studies

app_name = "evaluation"
pages = [
    path("", home.home, name="home"),
    path("paraphrases/", home.upload_paraphrases, name="upload-paraphrases"),
    path("paraphrases/<int:table_id>/remove/", home.remove_paraphrases, name="remove-paraphrases"),
    path("runs/<int:run_id>/", runs.run_page, name="run"),
    path("runs/<int:run_id>/score/", runs.score_run, name="score"),
    path("runs/<int:run_id>/retrieval/", runs.measure_retrieval, name="retrieval"),
    path("runs/<int:run_id>/compare/", runs.compare, name="compare"),
    path("runs/<int:run_id>/compare/score/", runs.score_both, name="score-both"),
    path("studies/new/", studies.new_study, name="new-study"),
    path("studies/<int:study_id>/", studies.study_page, name="study"),
    path("studies/<int:study_id>/runs/", studies.add_run, name="add-run"),
    path("studies/<int:study_id>/analyse/", studies.analyse, name="analyse"),
    path("studies/<int:study_id>/delete/", studies.delete, name="delete-study"),
    path("experiments/new/", experiments.new_experiment, name="new-experiment"),
    path("experiments/<int:experiment_id>/", experiments.experiment_page, name="experiment"),
    path("experiments/<int:experiment_id>/table-<int:number>.<slug:extension>", experiments.download, name="table"),
]
urlpatterns = [path("evaluation/", include(pages)), path("align/", studies.align, name="align")]
