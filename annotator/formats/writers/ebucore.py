"""EBUCore 1.9 (EBU Tech 3293): one programme, with a `part` for each entry. The schema fixes the elements' order."""

from collections.abc import Iterable, Iterator

from annotator.formats.timecodes import FrameRate
from annotator.formats.writers.entries import EntryRecord, ProgrammeRecord
from annotator.formats.writers.streams import in_chunks, with_first, xml


@in_chunks
def write_ebucore(entries: Iterable[EntryRecord]) -> Iterator[str]:
    first, entries = with_first(entries)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<ebuCoreMain xmlns="urn:ebu:metadata-schema:ebucore" xmlns:dc="http://purl.org/dc/elements/1.1/"'
    yield ' version="1.9">\n  <coreMetadata>\n'
    yield from (f"    {line}\n" for line in _programme(first.programme))
    for entry in entries:
        yield f'    <part partId="entry-{entry.id}" partName="{xml(entry.name)}" typeLabel="{xml(entry.kind)}">\n'
        yield from (f"      {line}\n" for line in _part(entry))
        yield "    </part>\n"
    yield "  </coreMetadata>\n</ebuCoreMain>\n"


def _programme(programme: ProgrammeRecord) -> Iterator[str]:
    yield f"<title><dc:title>{xml(programme.title)}</dc:title></title>"
    if programme.series:
        yield f'<alternativeTitle typeLabel="series"><dc:title>{xml(programme.series)}</dc:title></alternativeTitle>'
    for name, value in programme.own_fields.items():
        if value:
            yield f'<description typeLabel="{xml(name)}"><dc:description>{xml(value)}</dc:description></description>'
    if programme.date:
        yield f'<date><issued startDate="{programme.date.isoformat()}"/></date>'
    yield "<format>"
    rate = programme.clock.rate
    yield f"  <videoFormat><frameRate {_factor(rate)}>{rate.nominal}</frameRate></videoFormat>"
    yield f"  <start>{_timecode(programme, 0)}</start>"
    if programme.media_url:
        yield f"  <locator>{xml(programme.media_uri)}</locator>"
    yield "</format>"
    if programme.external_id:
        yield f"<identifier><dc:identifier>{xml(programme.external_id)}</dc:identifier></identifier>"


def _part(entry: EntryRecord) -> Iterator[str]:
    if entry.key:
        yield f"<subject><dc:subject>{xml(entry.key)}</dc:subject></subject>"
    if about := entry.about:
        yield (
            f'<subject typeLabel="name"><dc:subject>{xml(about.spelling)}</dc:subject>'
            f"<subjectCode>urn:togaki:name:{about.id}</subjectCode></subject>"
        )
        others = [("area", about.area), *(("outside_id", one) for one in about.outside_ids)]
        yield from (
            f'<subject typeLabel="{label}"><dc:subject>{xml(text)}</dc:subject></subject>'
            for label, text in others
            if text
        )
    fields = entry.fields()
    for name in ("text", "run", "score", "approved_at", "bulk"):
        if fields[name] is not None:
            value = str(entry.bulk).lower() if name == "bulk" else fields[name]
            yield f'<description typeLabel="{name}"><dc:description>{xml(value)}</dc:description></description>'
    yield (
        f"<contributor><contactDetails><name>{xml(entry.approver)}</name></contactDetails>"
        '<role typeLabel="approver"/></contributor>'
    )
    yield f"<partStartTime>{_timecode(entry.programme, entry.media_start)}</partStartTime>"
    yield f"<partEndTime>{_timecode(entry.programme, entry.media_end)}</partEndTime>"


def _timecode(programme: ProgrammeRecord, seconds: float) -> str:
    rate = programme.clock.rate
    counted = f'editRate="{rate.nominal}" {_factor(rate)} dropframe="{str(rate.drop_frame).lower()}"'
    return f"<timecode {counted}>{programme.clock.timecode(seconds)}</timecode>"


def _factor(rate: FrameRate) -> str:
    """EBUCore gives a rate as a whole number times this fraction."""
    factor = rate.fps / rate.nominal
    return f'factorNumerator="{factor.numerator}" factorDenominator="{factor.denominator}"'
