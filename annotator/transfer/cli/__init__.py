"""The commands that bring text into a project, and take that back."""

from collections.abc import Iterator
from typing import Any

from annotator.text.messages import InputError, Message
from annotator.text.progress import ConsoleProgress
from annotator.transfer.models import Import
from annotator.transfer.services import discard_preview, finish_import

MOST_LISTED = 1000
PREVIEW_HELP = "say what would happen, and store nothing"


def summary_of(record: Import) -> Iterator[dict[str, Any]]:
    """Finish an import or a preview, and give its summary. Then fail, if any file was refused."""
    finish_import(record, ConsoleProgress())
    reports = record.reports.values_list("name", "error", "notes")
    errors = [Message(**error) for _, error, _ in reports if error]
    notes = [str(Message(**note | {"file": name})) for name, _, own in reports for note in own]
    summary = record.summary | {"errors": [str(error) for error in errors], "notes": notes[:MOST_LISTED]}
    if record.step == Import.Step.PREVIEW:
        discard_preview(record, by=None)
    else:
        summary = {"id": record.pk} | summary
    if not errors or len(errors) < summary["files"]:
        yield summary
    if errors:
        raise InputError("%(problems)s", problems=" | ".join(map(str, errors[:20])))
