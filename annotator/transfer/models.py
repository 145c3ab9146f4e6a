from datetime import datetime

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from annotator.accounts.models import User
from annotator.corpus.models import Track, TrackKind
from annotator.jobs.models import Job
from annotator.labelling.models import Activity, Description, Label, Mark
from annotator.projects.models import UNDO_TIME, Project
from annotator.review.models import Decision, Verdict


class Import(models.Model):
    """Text that was brought into a project together. `job` is the latest step taken with it."""

    class Kind(models.TextChoices):
        FILES = "files"
        CLEANING = "cleaning"  # the raw text of `subject`, or of every programme, cleaned again
        MERGE = "merge"  # the text of `subject`, as a correction of another programme
        EDIT = "edit"  # the generated track `subject`, with a person's `edits`
        DELETION = "deletion"  # holds programmes that were deleted one by one, as if it had brought them

    class Step(models.TextChoices):
        PREVIEW = "preview"
        IMPORT = "import"
        UNDO = "undo"
        DELETE = "delete"
        RESTORE = "restore"

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.FILES)
    subject = models.BigIntegerField(null=True)  # the id of a programme to clean, or of a track to merge
    # The id of the programme that a person said a file corrects, by the file's name. "" stands for the only file.
    corrects = models.JSONField(default=dict)
    edits = models.JSONField(default=dict)  # by a cue's id, its text before and after
    fully_marked = models.BooleanField(default=False)
    track_kind = models.CharField(max_length=10, choices=TrackKind, blank=True)  # if empty, each file's language says

    step = models.CharField(max_length=10, choices=Step)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    summary = models.JSONField(default=dict)
    # A digest of what the preview said, until the import has found that it still holds.
    foreseen = models.CharField(max_length=64, blank=True)
    asked_again = models.BooleanField(default=False)  # because it did not
    warned = models.JSONField(null=True)  # the counts with which the API last warned of deleting it
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    published_at = models.DateTimeField(null=True)
    undone_at = models.DateTimeField(null=True)
    deleted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        if self.kind == self.Kind.CLEANING:
            return gettext("Cleaning again: %(name)s") % {"name": self.name}
        if self.kind == self.Kind.EDIT:
            return gettext("Corrected by hand: %(name)s") % {"name": self.name}
        if self.kind == self.Kind.DELETION:
            return gettext("Deleted programmes: %(name)s") % {"name": self.name}
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("transfer:import", args=[self.project_id, self.pk])

    @property
    def state(self) -> str:
        """The job's state, except for the steps that follow an import, and `previewed`, which waits for a yes."""
        state = self.job.state if self.job else "finished"
        if state in ("queued", "running"):
            return {"delete": "deleting", "undo": "undoing", "restore": "restoring"}.get(self.step, state)
        if state != "finished":
            return state
        return "deleted" if self.deleted_at else "previewed" if self.step == self.Step.PREVIEW else state

    @property
    def undo_until(self) -> datetime | None:
        """How long what it changed in earlier programmes can be undone. None if it cannot be now."""
        until = (self.published_at or self.created_at) + UNDO_TIME
        changed = self.revisions.exists() or self.additions.exists()
        return until if changed and timezone.now() < until else None

    @property
    def restore_until(self) -> datetime | None:
        until = self.deleted_at and self.deleted_at + UNDO_TIME
        return until if until and self.published_at and timezone.now() < until else None


class Upload(models.Model):
    """A file as it came, kept until it is in. Its name in storage owes nothing to the name it came with."""

    import_record = models.ForeignKey(Import, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=300)
    folder = models.CharField(max_length=300, blank=True)  # where it was, if that is known and not in its name
    file = models.FileField(upload_to="imports")
    place = models.CharField(max_length=1000, blank=True)  # of media, which has no `file`; see `media.places`
    offset = models.BigIntegerField(default=0)  # Small files are stored end to end in one.
    size = models.BigIntegerField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Claim(models.Model):
    """What a running job may change, so that jobs about other programmes need not wait for it."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="+")
    attempt = models.PositiveIntegerField()
    names = models.JSONField(null=True)  # null means anything
    is_writing = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.job)


class SyncedFile(models.Model):
    """A file that `syncing` has taken from an archive. It stays when its programme is deleted, so that stays away."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="synced_files", db_index=False)
    key = models.CharField(max_length=32)  # a digest of its path in the archive
    version = models.CharField(max_length=200)  # its size and time, or its ETag

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_version_a_synced_file")]

    def __str__(self) -> str:
        return self.key


class Report(models.Model):
    """What became of one file, or in a preview what would."""

    class Outcome(models.TextChoices):
        ADDED = "added", _("New")
        CHANGED = "changed", _("Changes")
        UNCHANGED = "unchanged", _("Already imported")
        FAILED = "failed", _("Refused")

    import_record = models.ForeignKey(Import, models.CASCADE, related_name="reports")
    name = models.CharField(max_length=1000)
    format = models.CharField(max_length=20, blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.UNCHANGED)
    counts = models.JSONField(default=dict)
    corrects = models.CharField(max_length=300, blank=True)  # the title of the programme whose text it replaces
    namesake = models.CharField(max_length=300, blank=True)  # the archive id of one that it might have been meant for
    error = models.JSONField(null=True)  # `Message` fields
    notes = models.JSONField(default=list)  # of `Message` fields
    more_notes = models.PositiveIntegerField(default=0)
    sample = models.JSONField(default=list)  # its first rows, as {"start", "text", "detail"}

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Source(models.Model):
    """Where a track came from, by which its file is known when it comes again."""

    track = models.OneToOneField(Track, models.CASCADE, related_name="source")
    import_record = models.ForeignKey(Import, models.RESTRICT, related_name="sources")
    came_with = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="+")  # while a deletion holds it
    # The file's name without its folder and suffix, or what a table or JSON calls the programme.
    name = models.CharField(max_length=300, db_index=True)
    path = models.CharField(max_length=1000, blank=True)  # of a caption file, with the folders that it came in
    # Of a caption file's bytes. Empty for a track that was put together from segments or pairs.
    digest = models.CharField(max_length=64, blank=True, db_index=True)

    def __str__(self) -> str:
        return self.name


class Addition(models.Model):
    """A label that an import put on an earlier track, so that deleting the import can take it back."""

    import_record = models.ForeignKey(Import, models.CASCADE, related_name="additions")
    kind = models.CharField(max_length=12)  # "mark" or "description"
    label_id = models.BigIntegerField()

    def __str__(self) -> str:
        return str(self.label_id)


class Revision(models.Model):
    """What an import changed in an earlier track and its programme, kept while that can be undone."""

    import_record = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="revisions")
    track = models.ForeignKey(Track, models.CASCADE, related_name="+")
    # A copy of the text as it was, if the text changed.
    earlier = models.OneToOneField(Track, models.CASCADE, null=True, related_name="+")
    # Each of these three maps a name to its values before and after.
    places = models.JSONField(default=dict)  # of work, as `work.name_of` and `work.Place` have them
    labels = models.JSONField(default=dict)  # of imported labels that were replaced; then a description's earlier links
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)  # see `planning.details_of`
    actions = models.JSONField(null=True)  # each cue's action label as it was, if only those changed
    absorbed = models.JSONField(default=list)  # the names of the work that a merge brought with it
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.import_record}: {self.track}"


class UnplacedWork(models.Model):
    """Lists work whose words a track no longer has. The work itself is whole, on a copy of the earlier text."""

    class Kind(models.TextChoices):
        MARK = "mark", _("Mark")
        DESCRIPTION = "description", _("Description")
        DECISION = "decision", _("Decision")
        COMMENT = "comment", _("Comment")

    import_record = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="unplaced_work")
    track = models.ForeignKey(Track, models.CASCADE, related_name="+")
    # The one that `kind` names. Version 0.1 listed work and deleted it, so its lines have none.
    mark = models.OneToOneField(Mark, models.CASCADE, null=True, related_name="+")
    description = models.OneToOneField(Description, models.CASCADE, null=True, related_name="+")
    decision = models.OneToOneField(Decision, models.CASCADE, null=True, related_name="+")
    comment = models.OneToOneField(Activity, models.CASCADE, null=True, related_name="+")

    kind = models.CharField(max_length=12, choices=Kind)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    start = models.FloatField(null=True)
    text = models.TextField()
    verdict = models.CharField(max_length=10, blank=True)
    # The key term, the action sentences, the entry's wording, or the comment.
    detail = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text

    @property
    def work(self) -> Mark | Description | Decision | Activity | None:
        return getattr(self, self.kind)

    @property
    def can_be_placed(self) -> bool:
        return getattr(self, f"{self.kind}_id") is not None

    @property
    def verdict_name(self) -> StrOrPromise:
        return dict(Label.choices + Verdict.choices).get(self.verdict, "")
