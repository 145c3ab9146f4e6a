"""Reads the `TOGAKI_` variables. A malformed value stops start-up and names the variable."""

import json
import os
import re
import secrets
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")


def read(name: str, parse: Callable[[str], T], default: T) -> T:
    """Parse the variable, or the contents of the file that `NAME_FILE` names, which is how secrets are mounted."""
    try:
        file = os.environ.get(f"{name}_FILE")
        value = (Path(file).read_text(encoding="utf-8") if file else os.environ.get(name, "")).strip()
        return parse(value) if value else default
    except (OSError, ValueError, KeyError) as error:
        raise ImproperlyConfigured(f"{name}: {error}") from None


def flag(value: str) -> bool:
    if value.lower() not in ("0", "1", "false", "true"):
        raise ValueError("expected true or false")
    return value.lower() in ("1", "true")


def positive(value: str) -> float:
    if not float(value) > 0:
        raise ValueError("expected a number above 0")
    return float(value)


def names(value: str) -> list[str]:
    if not value.strip(", "):
        raise ValueError("expected names with commas between")
    return [name.strip() for name in value.split(",") if name.strip()]


def url(*schemes: str) -> Callable[[str], SplitResult]:
    def parse(value: str) -> SplitResult:
        parts = urlsplit(value)
        if parts.scheme not in schemes or not parts.hostname or parts.port == 0:
            raise ValueError(f"expected an address such as {schemes[0]}://host")
        return parts

    return parse


def folder(value: str) -> Path:
    path = Path(value).expanduser().resolve()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def stored_secret(path: Path) -> str:
    """The secret kept in this file, made on first use. Of two processes that start at once, the first link wins."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            try:
                path.hardlink_to(draft.name)
            except FileExistsError:
                return path.read_text()
    return path.read_text()


def use_carried_models() -> None:
    """Make the model libraries read `TOGAKI_MODELS`, a folder from `togaki fetch-models`, and never call out."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if models := read("TOGAKI_MODELS", lambda name: Path(name).expanduser().resolve(strict=True), None):
        os.environ.update(HF_HUB_CACHE=str(models / "hub"), HF_HUB_OFFLINE="1")
        if (models / "english").is_dir():
            os.environ.setdefault("TOGAKI_ENGLISH_PIPELINE", str(models / "english"))


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(value: str) -> str:
        if value.lower() not in choices:
            raise ValueError(f"expected {' or '.join(choices)}")
        return value.lower()

    return parse


def group_rights(value: str) -> dict[str, list[str]]:
    groups, right = json.loads(value), r"admin|create-projects|[0-9]+:(annotator|researcher|editor|manager|viewer)"
    lists = groups.values() if isinstance(groups, dict) else [None]
    if not all(isinstance(each, list) and all(re.fullmatch(right, str(one)) for one in each) for each in lists):
        raise ValueError('expected JSON such as {"archive": ["1:editor", "create-projects"], "it": ["admin"]}')
    return dict(groups)


def verified(redis: SplitResult) -> str:
    """Left to itself, kombu takes any certificate."""
    checks = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} if redis.scheme == "rediss" else {}
    return redis._replace(query=urlencode(checks | dict(parse_qsl(redis.query)))).geturl()
