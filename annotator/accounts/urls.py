from django.contrib.auth.views import LogoutView
from django.urls import path

from annotator.accounts import views

app_name = "accounts"
urlpatterns = [
    path("", views.account, name="account"),
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", views.first_password, name="first-password"),
    path("people/", views.people, name="people"),
    path("language/", views.choose_language, name="language"),
    path("tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke-token"),
]
