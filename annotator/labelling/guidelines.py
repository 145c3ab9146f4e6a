"""The guidelines that a project shows until its manager writes their own."""

from django.utils.translation import gettext_lazy as _

from annotator.projects.models import Project, Task

DEFAULTS = {
    Task.SEGMENTS.value: [
        _("Ask yourself: while this is said, is the picture likely to show this place or person?"),
        _("Positive: the passage takes one named place or person as its topic, and tells the viewer about it."),
        _("Negative: the name is there, but the passage is about something else, such as a dish, an event or a trip."),
        _("Begin at the sentence that brings the name in, and stop when the topic moves on. Most take one to three."),
        _("The key term is the name as the passage spells it, without particles."),
        _("If you cannot tell, choose unsure and leave a comment. Unsure marks are never trained on."),
        _("Sign a programme off only when every positive in it is marked, because the rest then counts as negative."),
    ],
    Task.DESCRIPTIONS.value: [
        _("Write one short sentence for each thing that a person does, in the order of the caption."),
        _("Give every sentence its own subject, and make it a person or a group of people."),
        _("Use the present or the present progressive: “A boy waves.” or “A boy is waving.”"),
        _("Keep the caption's words, and mend only clear typos. Add nothing from the video or the neighbours."),
        _("Leave out the camera's part (“we see”, “is shown”) and words of order (“then”, “finally”)."),
        _("Leave out scenery, titles, animals and mere states. Sitting, standing and holding do count as actions."),
        _("A name is a subject too: keep it as written. For a bare “person”, write “A person”."),
        _("Leave out credits, speakers' labels and text that is read from the screen."),
        _("An instruction tells what someone on screen does: “peel the pears” becomes “A person peels the pears.”"),
        _("If nobody does anything, choose None."),
    ],
}


def guidelines_of(project: Project, task: Task) -> list[str]:
    """A paragraph each."""
    own = [line.strip() for line in project.guidelines.splitlines() if line.strip()]
    return own or [str(line) for line in DEFAULTS[task]]
