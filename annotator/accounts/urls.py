from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotator.accounts import views
from annotator.accounts.forms import SignInForm

app_name = "accounts"
urlpatterns = [
    path("", views.account, name="account"),
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html", form_class=SignInForm), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("language/", views.choose_language, name="language"),
    path("tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke-token"),
]
