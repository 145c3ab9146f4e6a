"""Whether a run that has just been trained replaces the one in use."""

from annotator.runs.interface import model_app
from annotator.runs.models import Run
from annotator.text.messages import InputError, Message
from annotator.text.progress import Progress


def rival_of(run: Run) -> Run | None:
    return run.project.runs.promoted().filter(category=run.category).exclude(pk=run.pk).first()


def deserves_promotion(run: Run, rival: Run | None, progress: Progress) -> tuple[bool, Message | None]:
    """The verdict, and the reason for its page."""
    if rival is None:
        return True, None
    values: dict[str, object] = {"number": rival.number}
    try:
        contest = model_app(run.task).contest(run, rival, progress)
    except InputError:
        return True, Message("Promoted, because the model of run %(number)s cannot be used.", values)
    if contest is None and run.number > rival.number:
        return True, Message(
            "Promoted without a comparison: it shares no held-out data with run %(number)s. "
            "Set test programmes aside to have one.",
            values,
        )
    if contest is None:
        return False, Message(
            "Not promoted: run %(number)s was started later, and they share no held-out data.", values
        )
    values |= {"measure": contest.measure, "own": f"{contest.own:.3f}", "rivals": f"{contest.rivals:.3f}"}
    if round(contest.own, 3) >= round(contest.rivals, 3):
        return True, Message(
            "Promoted: its %(measure)s is %(own)s, against %(rivals)s for run %(number)s on the same held-out data.",
            values,
        )
    return False, Message(
        "Not promoted: its %(measure)s is %(own)s, against %(rivals)s for run %(number)s on the same held-out data.",
        values,
    )
