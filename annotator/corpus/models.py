from functools import cached_property, lru_cache
from typing import Any, TypeVar

from babel import Locale
from django.core.validators import URLValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _

from annotator.accounts.models import User
from annotator.corpus import raw_text
from annotator.formats.clock import Clock, TimeBase
from annotator.projects.models import Project, Task
from annotator.text.messages import gettext_noop

BUILT_IN_CATEGORIES = {"place": gettext_noop("Place"), "person": gettext_noop("Person")}
TIME_BASES = {
    TimeBase.MEDIA.value: _("Seconds from the media's first frame"),
    TimeBase.TAPE.value: _("Seconds added to the start timecode"),
    TimeBase.TIMECODE.value: _("House timecode, frame by frame"),
}

NO_TEXT = "zxx"  # BCP 47's tag for no language

Row = TypeVar("Row", bound=models.Model)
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


class Published(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(published=True)


class Programme(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="programmes")
    title = models.CharField(_("title"), max_length=300)
    external_id = models.CharField(_("archive id"), max_length=300, blank=True)
    series = models.CharField(_("series"), max_length=300, blank=True)
    date = models.DateField(_("broadcast date"), null=True, blank=True)
    frame_rate = models.CharField(_("frame rate"), max_length=20, blank=True)  # as `FrameRate` spells it
    start_timecode = models.CharField(_("start timecode"), max_length=20, blank=True)
    # Places, as `media.places` has them: of what browsers play, of the file as it came, and of its shots' thumbnails.
    media = models.CharField(max_length=1000, blank=True)
    media_original = models.CharField(max_length=1000, blank=True)
    pictures = models.CharField(max_length=100, blank=True)
    media_type = models.CharField(max_length=20, blank=True)
    media_name = models.CharField(max_length=300, blank=True)
    media_length = models.FloatField(null=True)
    media_url = models.CharField(
        _("media URL"), max_length=2000, blank=True, validators=[URLValidator(["http", "https"])]
    )
    # While one of its tracks is. Only `corpus.publishing` changes it.
    published = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)
    is_test = models.BooleanField(default=False)

    # The first manager also serves `project.programmes`.
    objects = Published["Programme"]()
    with_unpublished = models.Manager["Programme"]()

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(fields=["project", "external_id"], name="programme_by_external_id"),
            models.Index(fields=["project", "date", "id"], name="programme_by_date"),
        ]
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
    def fields(self) -> dict[str, str]:
        return {each.name: each.value for each in self.own_fields.all()}

    def track_for(self, task: Task) -> "Track | None":
        """The first that the task is done on, or failing that the first of its kind."""
        tracks = [track for track in self.shown_tracks if track.task == task]
        return min(tracks, key=lambda track: (track.language != task.language, bool(track.made_by)), default=None)

    @property
    def shown_tracks(self) -> list["Track"]:
        """Media that comes with no text has an empty track, which is shown only until it has another."""
        tracks = list(self.tracks.all())
        return [track for track in tracks if track.language != NO_TEXT] or tracks

    @property
    def length(self) -> float | None:
        """Seconds into the media at which that ends, or its last cue."""
        return max(filter(None, (self.media_length, *(track.length for track in self.tracks.all()))), default=None)

    @cached_property
    def main_track(self) -> "Track":
        """What a route or a page means if it names no track."""
        return self.track_for(Task(self.project.task)) or self.shown_tracks[0]


class OwnField(models.Model):
    """Something else that the archive knows about a programme, such as its episode number or its rights."""

    programme = models.ForeignKey(Programme, models.CASCADE, related_name="own_fields", db_index=False)
    name = models.CharField(max_length=200)
    value = models.TextField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["programme", "name"], name="one_value_a_field")]

    def __str__(self) -> str:
        return f"{self.name}: {self.value}"


class TrackKind(models.TextChoices):
    SPEECH = "speech", _("What is said")
    PICTURE = "picture", _("What is seen")

    @property
    def task(self) -> Task:
        return next(task for task, tracks in _WORKED_ON.items() if tracks["kind"] == self)


# The tracks that each task is done on. Speech in another language is only searched.
_WORKED_ON: dict[Task, dict[str, str]] = {
    Task.SEGMENTS: {"kind": TrackKind.SPEECH, "language": Task.SEGMENTS.language},
    Task.DESCRIPTIONS: {"kind": TrackKind.PICTURE},
}


def is_worked_on(kind: str, language: str) -> bool:
    """Whether such a track is served to annotators and scanned, in a project that has its task."""
    return _WORKED_ON[TrackKind(kind).task].get("language", language) == language


class TrackOrigin(models.TextChoices):
    FILE = "file", _("From a file")
    MEDIA = "media", _("From the media")
    MODEL = "model", _("Made by a model")


class Track(models.Model):
    """One run of cues in a programme. Segments are marked in speech, and descriptions are written for the picture."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tracks")
    programme = models.ForeignKey(Programme, models.CASCADE, related_name="tracks")
    kind = models.CharField(max_length=10, choices=TrackKind)
    language = models.CharField(_("language"), max_length=20)  # a BCP 47 tag
    origin = models.CharField(max_length=10, choices=TrackOrigin, default=TrackOrigin.FILE)
    file_name = models.CharField(max_length=300, blank=True)
    made_by = models.CharField(max_length=300, blank=True)  # the name of a model

    time_base = models.CharField(_("The file's times count"), max_length=10, choices=TIME_BASES, default="media")
    time_base_chosen = models.BooleanField(default=False)  # by a person; until then it follows the file
    time_offset = models.FloatField(_("offset in seconds"), default=0, blank=True)
    file_rate = models.CharField(max_length=20, blank=True)  # of a file that was written in timecodes

    cue_count = models.PositiveIntegerField(default=0)
    duration = models.FloatField(null=True)
    # False while an import writes it, after it is deleted, and for a copy. Nobody sees it or its work then.
    published = models.BooleanField(default=True)
    # A copy keeps an earlier text of that track, and the work that has no place in the present one.
    copy_of = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    signed_off_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    signed_off_at = models.DateTimeField(null=True)

    # The first manager also serves `project.tracks` and `programme.tracks`.
    objects = Published["Track"]()
    with_unpublished = models.Manager["Track"]()

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["project"], condition=models.Q(made_by__gt=""), name="generated_tracks")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} · {self.language_name}"

    def get_absolute_url(self) -> str:
        return self.page_url("corpus:programme")

    def page_url(self, name: str) -> str:
        """The address of one of its programme's pages, showing this track."""
        return reverse(name, args=[self.project_id, self.programme_id], query={"track": self.pk})

    @property
    def task(self) -> Task:
        return TrackKind(self.kind).task

    @property
    def is_worked_on(self) -> bool:
        """Whether it is one of `tracks_for` a task of its project."""
        return self.task in self.project.tasks and is_worked_on(self.kind, self.language)

    @property
    def language_name(self) -> str:
        return str(Locale.parse(get_language(), sep="-").languages.get(self.language.replace("-", "_"), self.language))

    @property
    def clock(self) -> Clock:
        programme = self.programme
        return _clock(programme.frame_rate, programme.start_timecode, self.time_base, self.time_offset, self.file_rate)

    @property
    def length(self) -> float | None:
        """Seconds into the media at which the last cue ends."""
        return None if self.duration is None else max(0.0, self.clock.media(self.duration))


def tracks_for(project: Project | int, task: str) -> models.QuerySet[Track]:
    """Those that are served to annotators and scanned."""
    return Track.objects.filter(project=project, **_WORKED_ON[Task(task)])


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

    track = models.ForeignKey(Track, models.CASCADE, related_name="cues", db_index=False)
    position = models.PositiveIntegerField()
    start = models.FloatField(null=True)
    end = models.FloatField(null=True)
    text = models.TextField()
    stored_raw = models.TextField(blank=True, db_column="raw")
    raw_is_short = models.BooleanField(default=False)
    external_id = models.CharField(max_length=300, blank=True)
    action = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["track_id", "position"]
        indexes = [
            models.Index(fields=["track", "position"], name="cue_by_position"),
            models.Index(fields=["external_id"], condition=models.Q(external_id__gt=""), name="cue_by_external_id"),
        ]

    def __str__(self) -> str:
        return self.text

    @property
    def raw(self) -> str:
        """As its file has it."""
        return raw_text.restore(self.stored_raw, self.raw_is_short, self.text)


class Segment(models.Model):
    """A stretch of a track, anchored to cues so that it outlives any correction of the sentences.

    Offsets count code points in the cues' text, and the end is exclusive. `text` quotes it, a sentence a line.
    """

    track = models.ForeignKey(Track, models.CASCADE, related_name="%(class)s_set")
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
        return self.track_id == other.track_id and start < other_end and other_start < end

    def segment_fields(self) -> dict[str, Any]:
        """Keyword arguments that put another kind of segment in the same place."""
        return {field.attname: getattr(self, field.attname) for field in Segment._meta.fields}


class Sentence(Segment, Spoken):
    """Derived from the cues of speech, and correctable: nothing that people made points to one."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="sentence_set", db_index=False)
    # Indexes on these would be a fifteenth of the database. Whatever deletes cues deletes their sentences.
    first_cue = models.ForeignKey(Cue, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    last_cue = models.ForeignKey(Cue, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    position = models.PositiveIntegerField()
    corrected = models.BooleanField(default=False)  # A person split or joined it, so new text must leave it so.

    class Meta:
        ordering = ["track_id", "position"]
        indexes = [models.Index(fields=["track", "position"], name="sentence_by_position")]

    def __str__(self) -> str:
        return self.text
