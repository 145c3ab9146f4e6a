from dataclasses import fields
from functools import lru_cache
from typing import Any

from django.core.validators import URLValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotator.accounts.models import User
from annotator.formats.clock import Clock, TimeBase
from annotator.projects.models import Project
from annotator.text.messages import gettext_noop

BUILT_IN_CATEGORIES = {"place": gettext_noop("Place"), "person": gettext_noop("Person")}
TIME_BASES = {
    TimeBase.MEDIA.value: _("Seconds from the media's first frame"),
    TimeBase.TAPE.value: _("Seconds added to the start timecode"),
    TimeBase.TIMECODE.value: _("House timecode, frame by frame"),
}
CLOCK_FIELDS = [field.name for field in fields(Clock)]

_clock = lru_cache(maxsize=1024)(Clock)


class Category(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="categories")
    # As files and the API spell it.
    name = models.CharField(_("name"), max_length=50)
    # How the classifier finds and abstracts key terms. Empty for a built-in category means its shipped rules.
    rules = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_category_a_name")]

    def __str__(self) -> str:
        return gettext(BUILT_IN_CATEGORIES[self.name]) if self.name in BUILT_IN_CATEGORIES else self.name


class PublishedProgrammes(models.Manager["Programme"]):
    def get_queryset(self) -> models.QuerySet["Programme"]:
        return super().get_queryset().filter(published=True)


class Programme(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="programmes")
    title = models.CharField(_("title"), max_length=300)
    external_id = models.CharField(_("archive id"), max_length=300, blank=True)
    series = models.CharField(_("series"), max_length=300, blank=True)
    date = models.DateField(_("broadcast date"), null=True, blank=True)
    frame_rate = models.CharField(_("frame rate"), max_length=20, blank=True)  # as `FrameRate` spells it
    start_timecode = models.CharField(_("start timecode"), max_length=20, blank=True)
    time_base = models.CharField(_("The file's times count"), max_length=10, choices=TIME_BASES, default="media")
    time_base_chosen = models.BooleanField(default=False)  # by a person; until then it follows the file
    time_offset = models.FloatField(_("offset in seconds"), default=0, blank=True)
    file_rate = models.CharField(max_length=20, blank=True)  # of a file that was written in timecodes
    media = models.FileField(upload_to="media", max_length=300, blank=True)
    media_url = models.CharField(
        _("media URL"), max_length=2000, blank=True, validators=[URLValidator(["http", "https"])]
    )

    file_name = models.CharField(max_length=300, blank=True)
    cue_count = models.PositiveIntegerField(default=0)
    duration = models.FloatField(null=True)
    # False while an import writes it, after its import is deleted, and for a copy. Nobody sees it or its work then.
    published = models.BooleanField(default=True)
    # A copy keeps an earlier text of that programme, and the work that has no place in the present one.
    copy_of = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    is_test = models.BooleanField(default=False)
    signed_off_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    signed_off_at = models.DateTimeField(null=True)

    # The first manager also serves `project.programmes`.
    objects = PublishedProgrammes()
    with_unpublished = models.Manager["Programme"]()

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["project", "external_id"], name="programme_by_external_id")]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "external_id"],
                condition=models.Q(published=True) & ~models.Q(external_id=""),
                name="one_programme_an_archive_id",
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("corpus:programme", args=[self.project_id, self.pk])

    @property
    def clock(self) -> Clock:
        return _clock(*(getattr(self, name) for name in CLOCK_FIELDS))

    @property
    def length(self) -> float | None:
        """Seconds into the media at which the last cue ends."""
        return None if self.duration is None else max(0.0, self.clock.media(self.duration))


class Spoken(models.Model):
    """What cleaning learnt about a cue or a sentence. `speaker` and `narration` are of its first words."""

    speaker = models.TextField(blank=True)  # in a cue, "?" is someone new and unnamed
    narration = models.BooleanField(default=False)
    readings = models.JSONField(default=list)  # of [word as written, its kana]

    class Meta:
        abstract = True

    @property
    def speaker_name(self) -> str:
        return self.speaker.strip("?")


class Cue(Spoken):
    """Times are seconds as the file has them, and empty for text that came without any."""

    programme = models.ForeignKey(Programme, models.CASCADE, related_name="cues", db_index=False)
    position = models.PositiveIntegerField()
    start = models.FloatField(null=True)
    end = models.FloatField(null=True)
    text = models.TextField()
    raw = models.TextField(blank=True)
    external_id = models.CharField(max_length=300, blank=True, db_index=True)
    action = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["programme_id", "position"]
        indexes = [models.Index(fields=["programme", "position"], name="cue_by_position")]

    def __str__(self) -> str:
        return self.text


class Segment(models.Model):
    """A stretch of a programme, anchored to cues so that it outlives any correction of the sentences.

    Offsets count code points in the cues' text, and the end is exclusive. `text` quotes it, a sentence a line.
    """

    programme = models.ForeignKey(Programme, models.CASCADE, related_name="%(class)s_set")
    first_cue = models.ForeignKey(Cue, models.RESTRICT, related_name="+")
    start_offset = models.PositiveIntegerField()
    last_cue = models.ForeignKey(Cue, models.RESTRICT, related_name="+")
    end_offset = models.PositiveIntegerField()
    text = models.TextField()
    start = models.FloatField(null=True)
    end = models.FloatField(null=True)

    class Meta:
        abstract = True

    @property
    def sentences(self) -> list[str]:
        return self.text.split("\n")

    @property
    def extent(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """Both ends as (cue position, offset), which compare in reading order. Select the two cues with it."""
        return (self.first_cue.position, self.start_offset), (self.last_cue.position, self.end_offset)

    def overlaps(self, other: "Segment") -> bool:
        (start, end), (other_start, other_end) = self.extent, other.extent
        return self.programme_id == other.programme_id and start < other_end and other_start < end

    def segment_fields(self) -> dict[str, Any]:
        """Keyword arguments that put another kind of segment in the same place."""
        return {field.attname: getattr(self, field.attname) for field in Segment._meta.fields}


class Sentence(Segment, Spoken):
    """Derived from the cues of a segments project, and correctable: nothing that people made points to one."""

    position = models.PositiveIntegerField()
    corrected = models.BooleanField(default=False)  # A person split or joined it, so new text must leave it so.

    class Meta:
        ordering = ["programme_id", "position"]
        indexes = [models.Index(fields=["programme", "position"], name="sentence_by_position")]

    def __str__(self) -> str:
        return self.text
