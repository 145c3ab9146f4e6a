"""The queries behind every next item and every submit, in SQL that SQLite and PostgreSQL share.

The ORM takes several times longer to build these than the database takes to answer them, and does so under the lock.
"""

from collections.abc import Sequence
from typing import Any

from django.db import connection

from annotator.labelling.models import Description, Item, Queue, Turn

_FIRST_FREE = """(
    SELECT item.id FROM labelling_item item JOIN corpus_programme programme ON programme.id = item.programme_id
    WHERE item.queue_id = %(queue)s AND item.vacancies > 0 AND {whose}
      AND programme.published AND (%(main)s OR NOT programme.is_test)
      AND (programme.signed_off_at IS NULL OR NOT (%(main)s OR EXISTS (
        SELECT 1 FROM labelling_signoff WHERE programme_id = programme.id AND category_id = %(category)s)))
      AND NOT EXISTS (SELECT 1 FROM labelling_turn WHERE item_id = item.id AND user_id = %(user)s)
    ORDER BY item.rank, item.id LIMIT 1
)"""
_OWN = """item.is_assigned = TRUE
      AND item.programme_id IN (SELECT programme_id FROM labelling_assignment WHERE user_id = %(user)s)"""
_FREE = f"""SELECT * FROM labelling_item
    WHERE id = COALESCE({_FIRST_FREE.format(whose=_OWN)}, {_FIRST_FREE.format(whose="item.is_assigned = FALSE")})"""


def _execute(sql: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall() if cursor.description else []


def locked_main_queue(project_id: int) -> Queue | None:
    lock = "FOR NO KEY UPDATE" if connection.features.has_select_for_update else ""
    sql = f"SELECT * FROM labelling_queue WHERE project_id = %s AND category_id IS NULL {lock}"
    return next(iter(Queue.objects.raw(sql, [project_id])), None)


def held_turns(queue: Queue) -> list[Turn]:
    """The oldest first."""
    sql = "SELECT * FROM labelling_turn WHERE queue_id = %s AND expires_at IS NOT NULL"
    return sorted(Turn.objects.raw(sql, [queue.pk]), key=lambda turn: turn.pk)


def first_free_item(queue: Queue, user_id: int) -> Item | None:
    """One that the user has not had: from their assigned programmes, or else from those assigned to nobody."""
    parameters = {"queue": queue.pk, "user": user_id, "main": not queue.category_id, "category": queue.category_id}
    return next(iter(Item.objects.raw(_FREE, parameters)), None)


def item_of_caption(cue_id: int) -> Item | None:
    return next(iter(Item.objects.raw("SELECT * FROM labelling_item WHERE cue_id = %s", [cue_id])), None)


def take_vacancy(item_id: int) -> None:
    _execute("UPDATE labelling_item SET vacancies = vacancies - 1 WHERE id = %s", [item_id])


def finish_held_turn(item_id: int, user_id: int) -> bool:
    sql = """UPDATE labelling_turn SET state = 'done', expires_at = NULL
        WHERE item_id = %s AND user_id = %s AND state = 'held'"""
    with connection.cursor() as cursor:
        cursor.execute(sql, [item_id, user_id])
        return cursor.rowcount > 0


def descriptions_of(cue_id: int) -> list[Description]:
    return list(Description.objects.raw("SELECT * FROM labelling_description WHERE cue_id = %s", [cue_id]))


def cues_around(cue_id: int, reach: int) -> list[tuple[Any, ...]]:
    """The id, text, action, start and end of a cue and of its neighbours, in order."""
    sql = """SELECT near.id, near.text, near.action, near.start, near."end" FROM corpus_cue cue
        JOIN corpus_cue near ON near.programme_id = cue.programme_id
         AND near.position BETWEEN cue.position - %s AND cue.position + %s
        WHERE cue.id = %s ORDER BY near.position"""
    return _execute(sql, [reach, reach, cue_id])
