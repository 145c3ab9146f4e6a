from django.db import models
from django.urls import reverse
from django.utils.translation import gettext

from annotator.accounts.models import User
from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.runs.models import Run


class Requested(models.Model):
    """Something that a person asked for and a job works out."""

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ["-pk"]


class ParaphraseTable(Requested):
    """The newest one that has been read is the one in use."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="paraphrase_tables")
    name = models.CharField(max_length=200)
    upload = models.FileField(upload_to="paraphrases", max_length=300, blank=True)  # until it has been read
    text = models.TextField(blank=True)
    pairs = models.PositiveIntegerField(null=True)
    skipped_lines = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name


class Score(Requested):
    """A run's AE on captions that it did not learn from, under one measure."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="ae_scores")
    options = models.JSONField()  # as asked for
    measure = models.JSONField(null=True)  # as used: aligner, thresholds and resources
    summary = models.JSONField(null=True)
    alignments = models.JSONField(default=list)  # in the order of the captions
    captions = models.JSONField(null=True)  # of `HeldOut` fields, unless they are just those of the run's own file
    notes = models.JSONField(default=list)  # of `Message` fields

    def __str__(self) -> str:
        return f"{self.run}: {self.options['aligner']}"

    def get_absolute_url(self) -> str:
        return f"{reverse('evaluation:run', args=[self.run.project_id, self.run_id])}?score={self.pk}"


class Retrieval(Requested):
    run = models.ForeignKey(Run, models.CASCADE, related_name="retrievals")
    methods = models.JSONField()
    queries = models.PositiveIntegerField(null=True)
    results = models.JSONField(null=True)  # [{"method", "searcher", "captions", "descriptions"}], the last two MRRs
    notes = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"{self.run}: {', '.join(self.methods)}"


class Study(Requested):
    """A sample of captions whose rewrites people align. Its job is the latest analysis of the aligners."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    number = models.PositiveIntegerField()
    seed = models.PositiveIntegerField()
    runs = models.ManyToManyField(Run, related_name="studies")
    # In the order drawn: [{"caption", "video", "reference", "rewrites": {run id: sentences}}].
    sample = models.JSONField()
    analysis = models.JSONField(null=True)

    class Meta(Requested.Meta):
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_study_a_number")]

    def __str__(self) -> str:
        return gettext("Study %(number)s") % {"number": self.number}

    def get_absolute_url(self) -> str:
        return reverse("evaluation:study", args=[self.project_id, self.pk])


class ManualAlignment(models.Model):
    """A person's links. It names no run, so it serves every study. A correction is a newer row."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="manual_alignments")
    item = models.CharField(max_length=32)  # a digest of the two sides
    references = models.JSONField()
    candidates = models.JSONField()
    links = models.JSONField()  # [[reference, candidate], ...], counted from 0
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.item


class AlignmentLease(models.Model):
    """Keeps two people off one caption, whose rewrites share most of their sentences."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="alignment_leases")
    reference = models.CharField(max_length=32)  # a digest
    holder = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "reference"], name="one_aligner_a_caption")]

    def __str__(self) -> str:
        return self.reference


class Experiment(Requested):
    """A run for each tag setting. Its job scores them once all three are ready, and draws the study for table 1."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="experiments")
    number = models.PositiveIntegerField()
    runs = models.ManyToManyField(Run, related_name="experiments")
    methods = models.JSONField()
    study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="experiments")
    results = models.JSONField(null=True)
    notes = models.JSONField(default=list)

    class Meta(Requested.Meta):
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_experiment_a_number")]

    def __str__(self) -> str:
        return gettext("Experiment %(number)s") % {"number": self.number}

    def get_absolute_url(self) -> str:
        return reverse("evaluation:experiment", args=[self.project_id, self.pk])
