"""Django and Celery settings. docs/deployment.md lists the variables."""

from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import dj_database_url
import django_stubs_ext

from togaki import environment as env

django_stubs_ext.monkeypatch()

HOME = env.read("TOGAKI_HOME", env.folder, None) or env.folder("~/.togaki")
PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DEBUG = env.read("TOGAKI_DEBUG", env.flag, False)
SECRET_KEY = env.read("TOGAKI_SECRET_KEY", str, "") or env.stored_secret(HOME / "secret-key")

NAMED_HOSTS = env.read("TOGAKI_ALLOWED_HOSTS", lambda names: names.replace(",", " ").split(), list[str]())
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *NAMED_HOSTS]
PUBLIC_URL = env.read("TOGAKI_URL", env.url("https", "http"), None)
if PUBLIC_URL:
    ALLOWED_HOSTS.append(str(PUBLIC_URL.hostname))
    CSRF_TRUSTED_ORIGINS = [f"{PUBLIC_URL.scheme}://{PUBLIC_URL.netloc}"]
if PUBLIC_URL and PUBLIC_URL.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|metrics)$"]

INSTALLED_APPS = [
    "togaki",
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
    "annotator.names",
    "annotator.media",
    "annotator.corpus",
    "annotator.jobs",
    "annotator.projects",
    "annotator.accounts",
    "annotator.pages",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "togaki.metrics.count_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "togaki.middleware.content_security_policy",
    "togaki.middleware.refuse_nul",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "togaki.middleware.require_length",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotator.accounts.middleware.user_language",
    "annotator.accounts.middleware.own_password_first",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "togaki.middleware.FormAddresses",
    "togaki.middleware.MachineFaults",
    "togaki.middleware.PageErrors",
]

ROOT_URLCONF = "togaki.urls"
FORM_RENDERER = "annotator.pages.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "annotator.pages.tags",
                "annotator.jobs.tags",
                "annotator.corpus.tags",
                "annotator.media.tags",
                "annotator.projects.tags",
                "annotator.exports.tags",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "togaki.navigation.frame",
            ],
        },
    }
]

# Serving straight from the apps' folders spares every install a collectstatic step.
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

DATABASE: dict[str, Any] = env.read("TOGAKI_DATABASE_URL", lambda url: dict(dj_database_url.parse(url)), {}) or {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": HOME / "togaki.sqlite3",
}
if DATABASE["ENGINE"] == "django.db.backends.sqlite3":
    DATABASE["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32000",
    }
DATABASES = {"default": DATABASE | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = HOME / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if bucket := env.read("TOGAKI_S3_BUCKET", str, ""):
    endpoint = env.read("TOGAKI_S3_URL", env.url("https", "http"), None)
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": bucket,
            "endpoint_url": endpoint.geturl() if endpoint else None,
            "access_key": env.read("TOGAKI_S3_ACCESS_KEY", str, None),
            "secret_key": env.read("TOGAKI_S3_SECRET_KEY", str, None),
            "file_overwrite": False,
            "max_memory_size": 16 * 2**20,
        },
    }
DATA_UPLOAD_MAX_NUMBER_FILES = 2000

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend", "annotator.projects.company.CompanyBackend"]
OIDC_ISSUER = env.read("TOGAKI_OIDC_ISSUER", lambda url: env.url("https", "http")(url).geturl(), "")
OIDC_RP_CLIENT_ID = env.read("TOGAKI_OIDC_CLIENT_ID", str, "togaki")
OIDC_RP_CLIENT_SECRET = env.read("TOGAKI_OIDC_CLIENT_SECRET", str, "")
OIDC_RP_SCOPES = env.read("TOGAKI_OIDC_SCOPES", str, "openid profile email")
OIDC_GROUPS_CLAIM = env.read("TOGAKI_OIDC_GROUPS_CLAIM", str, "groups")
OIDC_GROUPS = env.read("TOGAKI_OIDC_GROUPS", env.group_rights, dict[str, list[str]]())
OIDC_RP_SIGN_ALGO, OIDC_USE_PKCE, OIDC_TIMEOUT = "RS256", True, 10
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = "home"
CSRF_FAILURE_VIEW = "togaki.views.csrf_failure"

LANGUAGE_CODE = "en"
LANGUAGES = [("ja", "日本語"), ("en", "English")]
LOCALE_PATHS = [HOME / "locale"]
TIME_ZONE = env.read("TOGAKI_TIME_ZONE", lambda name: ZoneInfo(name).key, "Asia/Tokyo")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.accounts.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "annotator.pages.api.TextJSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "annotator.pages.api.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotator.pages.api.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Togaki API",
    "DESCRIPTION": "Send `Authorization: Token …` with a token from your account page.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": r"/api/(projects/\{project_id\}/)?",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.AllowAny"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "docExpansion": "list", "validatorUrl": None},
}

SEARCH_SERVER_URL = env.read("TOGAKI_SEARCH_SERVER_URL", lambda url: env.url("https", "http")(url).geturl(), "")
BERT_MODEL = env.read("TOGAKI_BERT_MODEL", str, "google-bert/bert-base-uncased")
# Members choose among these, so that nothing they type or upload makes a worker download a model or read a folder.
BASE_MODELS = env.read("TOGAKI_BASE_MODELS", env.names, ["google-t5/t5-small", "facebook/bart-base"])
EMBEDDING_MODELS = env.read(
    "TOGAKI_EMBEDDING_MODELS", env.names, ["sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"]
)

SPEECH_MODEL = env.read("TOGAKI_SPEECH_MODEL", str, "openai/whisper-small")
PICTURE_MODEL = env.read("TOGAKI_PICTURE_MODEL", str, "HuggingFaceTB/SmolVLM2-256M-Video-Instruct")
GENERATE_TRACKS = env.read("TOGAKI_GENERATE_TRACKS", env.flag, True)
CONVERTED_MODELS = HOME / "converted"
# Folders and S3 prefixes whose media is used where it lies.
MEDIA_FOLDERS = env.read("TOGAKI_MEDIA_FOLDERS", env.names, list[str]())

# Seconds without a heartbeat after which a worker counts as dead and its job is taken back.
WORKER_TIMEOUT = env.read("TOGAKI_WORKER_TIMEOUT", env.positive, 30.0)
REDIS_URL = env.read("TOGAKI_REDIS_URL", env.url("redis", "rediss"), None)
CELERY_BROKER_URL = env.verified(REDIS_URL) if REDIS_URL else f"sqla+sqlite:///{HOME / 'queue.sqlite3'}"
if REDIS_URL:
    # A frozen Redis holds up a request for only so long. Workers find its job in the database.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_timeout": 3, "socket_connect_timeout": 3, "max_retries": 0}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_REDIRECT_STDOUTS = False

BACKUP_FOLDER = env.read("TOGAKI_BACKUP_FOLDER", env.folder, None)
BACKUP_HOURS = env.read("TOGAKI_BACKUP_HOURS", env.positive, 24.0)
BACKUPS_KEPT = env.read("TOGAKI_BACKUPS_KEPT", lambda count: int(env.positive(str(int(count)))), 14)

METRICS_TOKEN = env.read("TOGAKI_METRICS_TOKEN", str, "")
LOG_FORMAT = env.read("TOGAKI_LOG_FORMAT", env.one_of("plain", "json"), "plain")
LOG_LEVEL = env.read("TOGAKI_LOG_LEVEL", env.one_of("warning", "info"), "warning").upper()
LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": "%(levelname)s %(name)s %(message)s",
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": "time",
            "json_ensure_ascii": False,
        },
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "togaki": {"level": LOG_LEVEL},
    },
}
