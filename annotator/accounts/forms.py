from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator.accounts.models import SignInAttempt, Token, User
from annotator.accounts.tokens import projects_of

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
    days = forms.TypedChoiceField(
        label=_("It expires"),
        choices=[("", _("Never")), (7, _("In a week")), (90, _("In 90 days")), (365, _("In a year"))],
        coerce=int,
        required=False,
    )

    class Meta:
        model = Token
        fields = ["name", "project", "days", "read_only"]
        labels = {"name": _("What the token is for"), "project": _("Project")}

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        projects: Any = self.fields["project"]
        projects.queryset, projects.empty_label = projects_of(user), _("All of yours")

    def token_fields(self) -> dict[str, Any]:
        fields = dict(self.cleaned_data)
        days = fields.pop("days")
        return fields | {"expires_at": timezone.now() + timedelta(days=days) if days else None}


class OwnPasswordForm(SetPasswordForm):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["new_password1"].help_text = _("At least 10 characters.")
        self.fields["new_password2"].help_text = ""

    def clean_new_password1(self) -> str:
        if self.user.must_change_password and self.user.check_password(self.cleaned_data["new_password1"]):
            raise forms.ValidationError(_("Choose another password than the one that you were given."))
        return str(self.cleaned_data["new_password1"])

    def save(self, commit: bool = True) -> Any:
        self.user.must_change_password = False
        return super().save(commit)


class ChangePasswordForm(OwnPasswordForm, PasswordChangeForm):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["old_password"].widget.attrs.pop("autofocus")
