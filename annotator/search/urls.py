from django.urls import path

from annotator.search import views

app_name = "search"
urlpatterns = [path("search/", views.search_page, name="search")]
