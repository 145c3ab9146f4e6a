from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator.accounts.models import SignInAttempt, Token

MOST_ATTEMPTS = 10
LOCK_MINUTES = 15


class SignInForm(AuthenticationForm):
    """Limits guesses for each name. Behind a proxy a whole building shares one address, so that is not counted."""

    error_messages = {**AuthenticationForm.error_messages, "invalid_login": _("The user name or password is wrong.")}

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        SignInAttempt.objects.filter(at__lt=timezone.now() - timedelta(minutes=LOCK_MINUTES)).delete()
        attempts = SignInAttempt.objects.filter(username=self.cleaned_data["username"])
        if attempts.count() >= MOST_ATTEMPTS:
            raise forms.ValidationError(
                _("Too many failed attempts. Wait %(minutes)s minutes, or ask a manager to reset your password."),
                params={"minutes": LOCK_MINUTES},
            )
        # Counted before the slow password check, so that guesses sent all at once are limited too.
        SignInAttempt.objects.create(username=self.cleaned_data["username"])
        cleaned = super().clean()
        attempts.delete()
        return cleaned


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name"]
        labels = {"name": _("What the token is for")}
