"""The query behind every next item, in SQL that SQLite and PostgreSQL share.

The ORM takes several times longer to build it than the database takes to answer it.
"""

from annotator.labelling.models import Item, Queue

_FIRST_FREE = """(
    SELECT item.id FROM labelling_item item JOIN corpus_track track ON track.id = item.track_id
    JOIN corpus_programme programme ON programme.id = track.programme_id
    WHERE item.queue_id = %(queue)s AND item.vacancies > 0 AND {whose}
      AND track.published AND (%(main)s OR NOT programme.is_test) AND (track.kind = 'picture' OR track.language = 'ja')
      AND (track.signed_off_at IS NULL OR NOT (%(main)s OR EXISTS (
        SELECT 1 FROM labelling_signoff WHERE track_id = track.id AND category_id = %(category)s)))
      AND NOT EXISTS (SELECT 1 FROM labelling_turn WHERE item_id = item.id AND user_id = %(user)s)
    ORDER BY item.rank, item.id LIMIT 1
)"""
_OWN = """item.is_assigned = TRUE
      AND track.programme_id IN (SELECT programme_id FROM labelling_assignment WHERE user_id = %(user)s)"""
_FREE = f"""SELECT * FROM labelling_item
    WHERE id = COALESCE({_FIRST_FREE.format(whose=_OWN)}, {_FIRST_FREE.format(whose="item.is_assigned = FALSE")})"""


def first_free_item(queue: Queue, user_id: int) -> Item | None:
    """One that the user has not had: from their assigned programmes, or else from those assigned to nobody."""
    parameters = {"queue": queue.pk, "user": user_id, "main": not queue.category_id, "category": queue.category_id}
    return next(iter(Item.objects.raw(_FREE, parameters)), None)
