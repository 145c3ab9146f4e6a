from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django.views.i18n import set_language

from annotator.accounts.forms import TokenForm
from annotator.accounts.models import User
from annotator.accounts.tokens import issue_token


class SignedInRequest(HttpRequest):
    """For type checking: what a view behind `login_required` receives."""

    user: User


@never_cache
@login_required
def account(request: SignedInRequest) -> HttpResponse:
    password_form = PasswordChangeForm(request.user, request.POST if "old_password" in request.POST else None)
    password_form.fields["old_password"].widget.attrs.pop("autofocus")
    password_form.fields["new_password1"].help_text = _("At least 10 characters.")
    password_form.fields["new_password2"].help_text = ""
    if password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        messages.success(request, _("Your password has been changed."))
        return redirect("accounts:account")
    token_form = TokenForm(request.POST if "name" in request.POST else None)
    key = ""
    if token_form.is_valid():
        key = issue_token(request.user, token_form.cleaned_data["name"])[1]
        token_form = TokenForm()
    context = {"password_form": password_form, "token_form": token_form, "key": key}
    return render(request, "accounts/account.html", context)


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
