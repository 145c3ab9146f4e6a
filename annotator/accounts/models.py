from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class User(AbstractBaseUser):
    username = models.CharField(_("user name"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    # Empty until the person chooses, and the browser's preference applies.
    language = models.CharField(_("language"), max_length=8, blank=True, choices=settings.LANGUAGES)
    is_active = models.BooleanField(default=True)
    # An administrator is a manager of every project.
    is_superuser = models.BooleanField(default=False)
    may_create_projects = models.BooleanField(default=False)
    must_change_password = models.BooleanField(default=False)  # while it is one that someone else has seen
    company_id = models.CharField(max_length=600, blank=True)  # the issuer and subject of their company sign-in
    created_at = models.DateTimeField(auto_now_add=True)

    objects = BaseUserManager["User"]()

    USERNAME_FIELD = "username"

    class Meta:
        ordering = ["username"]
        constraints = [
            models.UniqueConstraint(fields=["company_id"], condition=~models.Q(company_id=""), name="one_company_id")
        ]

    @property
    def starts_projects(self) -> bool:
        return self.is_superuser or self.may_create_projects


class Token(models.Model):
    """An API token. Only its digest is kept, so the database cannot be used to sign in."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(_("name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=8)
    read_only = models.BooleanField(_("It only reads"), default=False)
    project = models.ForeignKey("projects.Project", models.CASCADE, null=True, blank=True, related_name="+")
    expires_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_limited(self) -> bool:
        return bool(self.read_only or self.project_id or self.expires_at)

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class SignInAttempt(models.Model):
    """A recent attempt that has not succeeded, kept to slow down guessing."""

    username = models.CharField(max_length=150, db_index=True)
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.username
