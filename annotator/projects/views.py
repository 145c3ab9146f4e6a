from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.accounts.views import SignedInRequest
from annotator.pages.forms import errors_on, form_problem
from annotator.pages.paging import page_of
from annotator.projects import services
from annotator.projects.access import PageRequest, project_page
from annotator.projects.forms import InviteForm, NewProjectForm, RolesForm, SettingsForm
from annotator.projects.members import members_of, roles_held
from annotator.projects.models import Project, Role, Task
from annotator.projects.permissions import Can


@login_required
def home(request: SignedInRequest) -> HttpResponse:
    own_roles = Prefetch("memberships", request.user.memberships.all(), "held")
    projects = Project.objects.visible_to(request.user).prefetch_related(own_roles)
    return render(request, "projects/home.html", {"projects": projects})


@login_required
def create(request: SignedInRequest) -> HttpResponse:
    form = NewProjectForm(request.POST or None)
    if form.is_valid():
        return redirect(services.add_project(form.cleaned_data["name"], *form.cleaned_data["task"], by=request.user))
    return render(request, "projects/new.html", {"form": form})


@project_page(Can.MANAGE)
def settings(request: PageRequest, project: Project) -> HttpResponse:
    form = SettingsForm(request.POST or None, initial={"name": project.name, "guidelines": project.guidelines})
    if form.is_valid():
        services.change_project(project, **form.cleaned_data, by=request.user)
        messages.success(request, _("Saved."))
        return redirect("projects:settings", project.pk)
    return render(request, "projects/settings.html", {"form": form})


def _members_page(request: PageRequest, form: InviteForm, name: str = "", password: str = "") -> HttpResponse:
    rows = [(member, roles_held(member)) for member in members_of(request.project)]
    context = {"members": rows, "roles": Role.choices, "form": form, "name": name, "password": password}
    return render(request, "projects/members.html", context)


@never_cache
@project_page(Can.MANAGE)
def members(request: PageRequest, project: Project) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            user, password = services.invite(project, **form.cleaned_data, by=request.user)
            messages.success(request, _("%(name)s is now a member.") % {"name": user.username})
            return _members_page(request, InviteForm(), user.username, password)
    return _members_page(request, form)


@never_cache
@project_page(Can.MANAGE)
@require_POST
def change_member(request: PageRequest, project: Project, user_id: int) -> HttpResponse:
    user = get_object_or_404(members_of(project), pk=user_id)
    action = request.POST.get("action")
    if action == "reset":
        password = services.reset_member_password(project, user, by=request.user)
        return _members_page(request, InviteForm(), user.username, password)
    if action in ("activate", "deactivate"):
        services.set_active(project, user, action == "activate", by=request.user)
    else:
        form = RolesForm({} if action == "remove" else request.POST)
        if not form.is_valid():
            raise form_problem(form)
        services.set_roles(project, user, form.cleaned_data["roles"], by=request.user)
        if user == request.user and Role.MANAGER not in form.cleaned_data["roles"]:
            return redirect("home")
    messages.success(request, _("Saved."))
    return redirect("projects:members", project.pk)


@project_page(Can.MANAGE)
def audit_trail(request: PageRequest, project: Project) -> HttpResponse:
    return render(request, "projects/audit.html", {"page": page_of(request, project.events.select_related("by"))})


@project_page(Can.MANAGE)
@require_POST
def add_other_task(request: PageRequest, project: Project) -> HttpResponse:
    for task in Task:
        services.add_task(project, task, by=request.user)
    messages.success(request, _("The project now has both tasks."))
    return redirect(project)
