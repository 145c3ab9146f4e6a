"""`{% job_status job %}`: a live progress bar, with the buttons that the reader may use."""

from typing import Any

from django import template

from annotator.jobs.kinds import KINDS
from annotator.jobs.models import Job

register = template.Library()


@register.inclusion_tag("jobs/status.html", takes_context=True)
def job_status(context: template.Context, job: Job) -> dict[str, Any]:
    return {"job": job, "may_act": context["can"][KINDS[job.kind].needs], "csrf_token": context["csrf_token"]}
