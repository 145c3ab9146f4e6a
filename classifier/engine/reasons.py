"""The facts of a mention's setting, as an editor would put them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from annotator.text.messages import gettext_noop

MOST_REASONS = 3
LEAST_EFFECT = 0.15
REASONS = {
    "voice=narration": gettext_noop("Sounds like narration"),
    "voice=speaker": gettext_noop("Sounds like talk"),
    "voice=talk": gettext_noop("Sounds like talk"),
    "seen=new": gettext_noop("First mention"),
    "seen=just": gettext_noop("Named a moment ago"),
    "seen=told": gettext_noop("Named earlier"),
    "seen=heard": gettext_noop("Named earlier only in talk"),
    "after=-": gettext_noop("The name ends the sentence"),
    "after=です": gettext_noop("The name ends the sentence"),
    "after=は": gettext_noop("The name is the topic"),
    "after=が": gettext_noop("The name is the subject"),
    "after=の": gettext_noop("The name modifies another noun"),
    "after=address": gettext_noop("A smaller place follows"),
    "before=kind": gettext_noop("Follows a word for what it is"),
    "before=address": gettext_noop("Follows its region"),
    "before=連体形": gettext_noop("Follows a description"),
    "shape=region": gettext_noop("A country or a prefecture"),
    "shape=town": gettext_noop("A town"),
    "shape=site": gettext_noop("Ends like the name of a site"),
    "shape=full": gettext_noop("A full name"),
    "shape=full+": gettext_noop("A full name"),
    "reading=True": gettext_noop("Its reading is given"),
    "speaks=True": gettext_noop("Also a speaker"),
    "next points back=True": gettext_noop("The next sentence points back to it"),
    "governor=stands": gettext_noop("Says where it stands"),
    "governor=known": gettext_noop("Says what it is known for"),
    "governor=goes": gettext_noop("Someone goes there"),
}
# Facts that say much the same as another, and count towards its reason.
_ALIKE = {
    name: main
    for main, names in {
        "voice": ("marked as narration", "narration near", "formal near", "narration begins"),
        "seen": ("uses before", "half seen"),
        "after": ("two after", "words after", "count after", "no particle"),
        "before": ("two before", "word before", "words before", "space before"),
        "shape": ("suffix", "last letter", "last word", "first word"),
        "governor": ("governor's word", "governor's role"),
    }.items()
    for name in names
}


def reasons_in(effects: Sequence[tuple[str, float]]) -> list[Any]:
    """The weightiest as [fact, effect]. A pair of facts shares its effect between them."""
    totals = defaultdict[str, float](float)
    for fact, effect in effects:
        names = fact.partition("=")[0].split("+")
        for name in names:
            totals[_ALIKE.get(name, name)] += effect / len(names)
    reasons = [(fact, totals[fact.partition("=")[0]]) for fact, _ in effects if fact in REASONS]
    reasons.sort(key=lambda reason: -abs(reason[1]))
    return [[fact, round(effect, 2)] for fact, effect in reasons[:MOST_REASONS] if abs(effect) >= LEAST_EFFECT]
