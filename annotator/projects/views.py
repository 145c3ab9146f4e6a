from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.accounts.views import SignedInRequest
from annotator.pages.forms import errors_on, form_problem
from annotator.pages.once import once
from annotator.pages.paging import page_of
from annotator.projects import services
from annotator.projects.access import PageRequest, project_page
from annotator.projects.forms import InviteForm, NewProjectForm, RolesForm, SettingsForm
from annotator.projects.members import members_of, roles_held
from annotator.projects.models import UNDO_DAYS, Project, Role
from annotator.projects.permissions import Can, is_only_a_viewer
from annotator.text.messages import InputError


@login_required
def home(request: SignedInRequest) -> HttpResponse:
    own_roles = Prefetch("memberships", request.user.memberships.all(), "held")
    projects, is_viewer = (
        Project.objects.visible_to(request.user).prefetch_related(own_roles),
        is_only_a_viewer(request.user),
    )
    if is_viewer and not request.user.starts_projects and len(projects) == 1:
        return redirect(projects[0])
    context = {"projects": projects, "deleted": Project.objects.restorable_by(request.user)}
    return render(request, "projects/home.html", context)


@login_required
def create(request: SignedInRequest) -> HttpResponse:
    if not request.user.starts_projects:
        raise PermissionDenied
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
    return render(request, "projects/settings.html", {"form": form, "days": UNDO_DAYS})


@never_cache
@project_page(Can.MANAGE)
def members(request: PageRequest, project: Project) -> HttpResponse:
    """A new password waits in the session until this page has shown it."""
    form = InviteForm(request.POST or None)
    if form.is_valid():
        with errors_on(form), once(request) as is_first:
            if is_first:
                user, password = services.invite(project, **form.cleaned_data, by=request.user)
                request.session["handed_over"] = {"name": user.username, "password": password}
            return redirect("projects:members", project.pk)
    rows = [(member, roles_held(member)) for member in members_of(project)]
    context = {"members": rows, "roles": Role.choices, "form": form} | request.session.pop("handed_over", {})
    return render(request, "projects/members.html", context)


@project_page(Can.MANAGE)
@require_POST
def change_member(request: PageRequest, project: Project, user_id: int) -> HttpResponse:
    action, to_list = request.POST.get("action"), redirect("projects:members", project.pk)
    if (user := members_of(project).filter(pk=user_id).first()) is None:
        if action in ("remove", "deactivate"):  # a second click
            return to_list
        raise Http404
    if action == "reset":
        with once(request) as is_first:
            if is_first:
                password = services.reset_member_password(project, user, by=request.user)
                request.session["handed_over"] = {"name": user.username, "password": password}
        return to_list
    if action in ("activate", "deactivate"):
        services.set_active(project, user, action == "activate", by=request.user)
    else:
        form = RolesForm({} if action == "remove" else request.POST)
        if not form.is_valid():
            raise form_problem(form)
        services.set_roles(project, user, form.cleaned_data["roles"], by=request.user)
        if user == request.user and Role.MANAGER not in form.cleaned_data["roles"]:
            return redirect("home")
    if action == "deactivate" and user.is_active:
        said = _("%(name)s has access beyond your projects, and so was removed from this one instead.")
        messages.warning(request, said % {"name": user.username})
    else:
        messages.success(request, _("Saved."))
    return to_list


@project_page(Can.MANAGE)
def audit_trail(request: PageRequest, project: Project) -> HttpResponse:
    return render(request, "projects/audit.html", {"page": page_of(request, project.events.select_related("by"))})


@project_page(Can.MANAGE)
@require_POST
def add_other_task(request: PageRequest, project: Project) -> HttpResponse:
    for task in project.missing_tasks:
        services.add_task(project, task, by=request.user)
    messages.success(request, _("The project now has both tasks."))
    return redirect(project)


@project_page(Can.MANAGE)
@require_POST
def delete(request: PageRequest, project: Project) -> HttpResponse:
    if request.POST.get("confirmation", "").split() != project.name.split():
        raise InputError("To delete the project, type its name exactly.")
    services.delete_project(project, by=request.user)
    return redirect("home")


@login_required
def restore(request: SignedInRequest, project_id: int) -> HttpResponse:
    if request.method == "POST" and Project.objects.restorable_by(request.user).filter(pk=project_id).exists():
        services.restore_project(project_id, by=request.user)
    return redirect(get_object_or_404(Project.objects.visible_to(request.user), pk=project_id))
