"""Compiles the catalogues with Babel at start-up, so that neither a build step nor gettext is needed."""

import hashlib
import os
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po


def read_catalogue(folder: Path) -> Catalog:
    """One language's folder, which has a `.po` file for each subject, as one catalogue."""
    catalogue = Catalog(locale=folder.name, fuzzy=False)
    for path in sorted(folder.glob("*.po")):
        with path.open("rb") as file:
            for message in read_po(file, locale=folder.name, abort_invalid=True):
                if message.id:
                    catalogue[message.id] = message
    return catalogue


def compile_catalogues(source: Path, target: Path) -> None:
    for language in filter(Path.is_dir, source.iterdir()):
        folder = target / language.name / "LC_MESSAGES"
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(language.glob("*.po")))).hexdigest()
        stamp = folder / "digest"
        if stamp.exists() and stamp.read_text() == digest:
            continue
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{os.getpid()}.draft"
        with draft.open("wb") as file:
            write_mo(file, read_catalogue(language))
        draft.replace(folder / "django.mo")
        stamp.write_text(digest)
