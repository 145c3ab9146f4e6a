from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

from annotator.accounts import api as accounts_api
from annotator.projects import api as projects_api
from annotator.projects import company
from annotator.projects import views as projects
from togaki import manual, metrics, programme_list, views

# Each has a `urls` module for its pages and an `api` module for its routes, both below a project's address.
PROJECT_APPS = [
    "classifier",
    "rewriter",
    "rewriter.evaluation",
    "annotator.transfer",
    "annotator.authority",
    "annotator.exports",
    "annotator.search",
    "annotator.review",
    "annotator.teamwork",
    "annotator.labelling",
    "annotator.runs",
    "annotator.media",
    "annotator.corpus",
    "annotator.jobs",
    "annotator.projects",
]

urlpatterns = [
    path("", projects.home, name="home"),
    path("healthz", views.health, name="health"),
    path("manual/<path:name>", manual.page, name="manual"),
    path("metrics", metrics.page, name="metrics"),
    path("account/company/", company.begin, name="company-sign-in"),
    path("account/company/callback/", company.come_back, name="oidc_authentication_callback"),
    path("account/", include("annotator.accounts.urls")),
    path("projects/new/", projects.create, name="new-project"),
    path("projects/<int:project_id>/restore/", projects.restore, name="restore-project"),
    path("projects/<int:project_id>/", views.overview, name="overview"),
    path("projects/<int:project_id>/programmes/", programme_list.programmes, name="programmes"),
    path("projects/<int:project_id>/programmes/chosen/", programme_list.act, name="chosen-programmes"),
    *(path("projects/<int:project_id>/", include(f"{app}.urls")) for app in PROJECT_APPS),
    path("api/", views.ApiManual.as_view(url_name="api-schema"), name="api-manual"),
    path("api/schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("api/", include(accounts_api.urlpatterns)),
    path("api/projects/", projects_api.ProjectList.as_view()),
    path("api/projects/<int:project_id>/restore/", projects_api.ProjectRestore.as_view()),
    *(path("api/projects/<int:project_id>/", include(f"{app}.api")) for app in PROJECT_APPS),
]
