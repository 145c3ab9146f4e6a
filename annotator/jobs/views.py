from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.jobs.models import Job
from annotator.jobs.services import cancel_job, retry_job
from annotator.pages.charts import Chart, Series
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can


def _find(project: Project, job_id: int) -> Job:
    return get_object_or_404(project.jobs, pk=job_id, parent=None)


def curves_of(job: Job) -> list[Chart]:
    return [Chart(gettext(name), [Series(gettext(name), points)]) for name, points in job.curves.items()]


@project_page(Can.SEE_ALL)
def job_list(request: PageRequest, project: Project) -> HttpResponse:
    page = page_of(request, project.jobs.filter(parent=None).select_related("created_by").defer("log", "curves"), 20)
    return render(request, "jobs/list.html", {"page": page, "live": any(job.is_active for job in page)})


@project_page(Can.SEE_ALL)
def detail(request: PageRequest, project: Project, job_id: int) -> HttpResponse:
    job = _find(project, job_id)
    return render(request, "jobs/detail.html", {"job": job, "curves": curves_of(job)})


@project_page(Can.SEE_ALL)
def status(request: PageRequest, project: Project, job_id: int) -> HttpResponse:
    """What a progress bar polls. When the job has ended the whole page reloads, to show what it made."""
    job = _find(project, job_id)
    if request.htmx and not job.is_active:
        return HttpResponseClientRefresh()
    return render(request, "jobs/poll.html", {"job": job})


@project_page(Can.SEE_ALL)
@require_POST
def cancel(request: PageRequest, project: Project, job_id: int) -> HttpResponse:
    job = _find(project, job_id)
    cancel_job(job, by=request.user)
    return redirect(job.link or job)


@project_page(Can.SEE_ALL)
@require_POST
def retry(request: PageRequest, project: Project, job_id: int) -> HttpResponse:
    job = _find(project, job_id)
    retry_job(job, by=request.user)
    return redirect(job.link or job)


@project_page(Can.BROWSE)
def banner(request: PageRequest, project: Project) -> HttpResponse:
    return render(request, "jobs/banner.html")
