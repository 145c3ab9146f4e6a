"""A run tells what it learnt from by fingerprints, which hold no text and mean the same in any project."""

import hashlib
import re
import unicodedata


def fingerprint_of(text: str) -> str:
    """Case, width, spaces and punctuation do not count."""
    letters = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())
    return hashlib.blake2b(letters.encode(), digest_size=8).hexdigest()
