from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import LoginView
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django.views.i18n import set_language

from annotator.accounts.forms import ChangePasswordForm, OwnPasswordForm, SignInForm, TokenForm
from annotator.accounts.models import User
from annotator.accounts.tokens import issue_token
from annotator.pages.ids import id_in
from annotator.pages.paging import page_of


class SignedInRequest(HttpRequest):
    """For type checking: what a view behind `login_required` receives."""

    user: User


@never_cache
@login_required
def account(request: SignedInRequest) -> HttpResponse:
    password_form = ChangePasswordForm(request.user, request.POST if "old_password" in request.POST else None)
    if password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        messages.success(request, _("Your password has been changed."))
        return redirect("accounts:account")
    token_form = TokenForm(request.user, request.POST if "name" in request.POST else None)
    key = ""
    if token_form.is_valid():
        key = issue_token(request.user, **token_form.token_fields())[1]
        token_form = TokenForm(request.user)
    context = {"password_form": password_form, "token_form": token_form, "key": key}
    return render(request, "accounts/account.html", context)


@never_cache
@login_required
def first_password(request: SignedInRequest) -> HttpResponse:
    form = OwnPasswordForm(request.user, request.POST or None)
    if request.user.must_change_password:
        if not form.is_valid():
            return render(request, "accounts/first_password.html", {"form": form})
        update_session_auth_hash(request, form.save())
    wanted = request.GET.get("next", "")
    return redirect(wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else "home")


@login_required
def people(request: SignedInRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    if request.method == "POST":
        User.objects.filter(pk=id_in(request.POST, "user")).update(may_create_projects="allow" in request.POST)
        return redirect(request.get_full_path())
    return render(request, "accounts/people.html", {"page": page_of(request, User.objects.filter(is_active=True))})


@login_required
@require_POST
def revoke_token(request: SignedInRequest, token_id: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=token_id).delete()
    messages.success(request, _("The token has been revoked."))
    return redirect("accounts:account")


@require_POST
def choose_language(request: HttpRequest) -> HttpResponse:
    language = request.POST.get("language")
    if request.user.is_authenticated and language in dict(settings.LANGUAGES):
        User.objects.filter(pk=request.user.pk).update(language=language)
    return set_language(request)


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {"has_company": bool(settings.OIDC_ISSUER)}
