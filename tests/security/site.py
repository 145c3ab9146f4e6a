"""Every route of the site, and two projects that hold one of everything, with markup in every text."""

import json
import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import get_resolver

from annotator.accounts.tokens import issue_token
from annotator.exports.models import Clip
from annotator.jobs.models import Job, State
from annotator.labelling.models import Mark
from annotator.media.services import set_media
from annotator.projects.services import change_project
from annotator.review.models import OpenSuggestion
from annotator.transfer.models import UnplacedWork
from annotator.transfer.services import import_files
from classifier.services import start_similar
from tests.clips import clip as video
from tests.system.material import ENGLISH, JAPANESE, QUICK_CLASSIFIER, files

MARKUP = "<img src=x onerror=alert(1)>"
HOSTILE = f'">{MARKUP}'


def routes(patterns=None, prefix=""):
    """Each address, with `{}` for what varies, and its view."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + re.sub(r"\(\?P<\w+>[^)]*\)|<\w+:\w+>", "{}", str(pattern.pattern)).strip("^$").replace(
            "\\", ""
        )
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        else:
            yield f"/{route}", pattern.callback


def methods_of(view):
    if not hasattr(view, "cls"):
        return ["GET", "POST"]
    offered = getattr(view, "actions", None) or [name for name in view.cls.http_method_names if hasattr(view.cls, name)]
    return [name.upper() for name in ("get", "post", "put", "patch", "delete") if name in offered]


def address(route, ids):
    """Fill each `{}` with the id of the kind of thing that the word before it names."""

    def fill(found):
        in_api = route.startswith("/api/") and f"api {found[1]}" in ids
        return f"{found[1]}{found[2]}{ids.get(f'api {found[1]}' if in_api else found[1], 0)}"

    return re.sub(r"([a-z-]*[a-z])([/-])\{\}", fill, route.replace(".{}", ".csv").replace("{}/{}/", "{}/csv/"))


def _lines(*rows):
    return "\n".join(map(json.dumps, rows)).encode()


def furnish(project, cast, api, run_jobs):
    """Fill the project, and return the ids that `address` needs."""

    def post(who, route, data=None, **options):
        answer = api(who).post(f"/api/projects/{project.pk}/{route}", data, **options)
        assert answer.status_code < 300, answer.content
        run_jobs()
        return answer.json()

    manager = cast.manager
    change_project(project, name=HOSTILE, guidelines=HOSTILE, by=manager)
    ids = {"projects": project.pk, "members": cast.annotator.pk, "tokens": issue_token(manager, HOSTILE)[0].pk}
    if project.task == "segments":
        sentences = [f"尾道は瀬戸内海に面した{HOSTILE}港町です。", f"{HOSTILE}坂の多い町です。"]
        own = _lines({"id": HOSTILE, "programme": HOSTILE, "sentences": sentences, "key": "尾道", "label": "positive"})
        samples = files(JAPANESE, "places.jsonl")
        options = QUICK_CLASSIFIER
    else:
        caption = f"A man waves {HOSTILE} and sits down."
        row = {"id": HOSTILE, "video": HOSTILE, "action": HOSTILE, "caption": caption, "sentences": [HOSTILE]}
        plain = row | {"id": "plain", "caption": "A man sits.", "sentences": [f"A man rests {HOSTILE}."]}
        own, samples = _lines(row, plain), files(ENGLISH)
        options = {"preset": "rules"}
    ids["imports"] = import_files(project, {f"{HOSTILE}.jsonl": own, f"{HOSTILE}.srt": b"1\nbroken"}, by=manager).pk
    import_files(project, samples)
    programme = project.programmes.first()
    details = {"title": HOSTILE, "series": HOSTILE}
    api(manager).patch(f"/api/projects/{project.pk}/programmes/{programme.pk}/", details)
    set_media(programme, SimpleUploadedFile(f"{HOSTILE}.mp4", video()), by=manager)
    ids["uploads"] = post(manager, "uploads/", {"name": HOSTILE, "size": 10})["id"]
    cue = programme.main_track.cues.first()
    if project.task == "descriptions":  # so that the run is scored, and aligned, on the caption with the markup
        project.programmes.filter(pk__lt=programme.pk + 6).update(is_test=True)
    run = post(manager, "runs/", {"options": options})
    if connection.vendor == "postgresql":
        # Autovacuum cannot see a test's uncommitted rows. It would record the tables as empty, and every join would
        # become a nested loop. This counts them, and holds the lock that keeps autovacuum away until the test ends.
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
    suggestion = programme.main_track.suggestion_set.first()
    decision = post(cast.editor, f"suggestions/{suggestion.pk}/edit/", {"sentences": [HOSTILE]})
    best = OpenSuggestion.objects.filter(run=run["id"]).latest("score")
    batch = post(cast.editor, "batches/", {"run": run["id"], "min_score": best.score})
    post(cast.annotator, "comments/", {"cue": cue.pk, "text": HOSTILE})
    ids |= {"programmes": programme.pk, "cues": cue.pk, "captions": cue.pk, "runs": run["id"], "jobs": run["job"]}
    ids |= {"suggestions": suggestion.pk, "decisions": decision["id"], "batches": batch["id"], "bulk": batch["id"]}
    ids["entries"] = project.entries.last().pk
    ids["unplaced"] = UnplacedWork.objects.create(
        track=programme.main_track, kind="mark", text=HOSTILE, detail=HOSTILE
    ).pk

    ids["manual"] = "tutorial.md"
    programme.tracks.filter(duration=None).update(duration=1)
    own = post(cast.annotator, "clip-lists/", {"name": HOSTILE, "shared": True})
    texts = {"name": HOSTILE, "text": HOSTILE, "note": HOSTILE}
    clip = post(cast.annotator, "clips/", texts | {"programme": programme.pk, "start": 0, "end": 0.5})
    ids |= {"clip-lists": own["id"], "api clips": clip["id"], "clips": Clip.objects.get(uuid=clip["id"]).pk}
    ids["tracks"] = programme.main_track.pk

    if project.task == "segments":
        category = project.categories.first()
        post(manager, "categories/", {"name": HOSTILE, "key_label": "<b>"})
        place = {"first_cue": cue.pk, "start_offset": 0, "last_cue": cue.pk, "end_offset": len(cue.text)}
        mark = post(cast.annotator, "marks/", place | {"category": "place", "key": "尾道", "label": "negative"})
        texts = {"spelling": HOSTILE, "aliases": [MARKUP], "readings": [HOSTILE], "outside_ids": [f"http://{HOSTILE}"]}
        outer = post(cast.editor, "names/", texts | {"kind": HOSTILE, "note": HOSTILE})
        ids["names"] = project.entries.last().name_id
        inner = {"spelling": HOSTILE, "note": HOSTILE, "parent": outer["id"]}
        api(manager).patch(f"/api/projects/{project.pk}/names/{ids['names']}/", inner)
        ids |= dict.fromkeys(["name-changes", "history"], project.name_changes.first().pk)
        similar = start_similar(category, sentences[0], "尾道", by=manager)
        run_jobs()
        ids |= dict.fromkeys(["categories", "label", "quick"], category.pk) | {"similar": similar.pk, "subtrees": 1}
        return ids | {"api marks": mark["id"], "marks": Mark.objects.get(uuid=mark["id"]).pk}

    def upload(route, field, content):
        return post(manager, route, {field: SimpleUploadedFile(f"{HOSTILE}.tsv", content)}, format="multipart")

    ids["descriptions"] = post(cast.annotator, "descriptions/", {"cue": cue.pk, "sentences": [HOSTILE]})["id"]
    upload("pretraining/", "files", b"He sits and waves .\tHe sits . <::::> He waves .\n")
    table = upload("paraphrase-tables/", "file", b"cuts\tslices\n")["id"]
    ids |= {"pretraining": project.pretraining_sets.get().pk, "paraphrases": table, "paraphrase-tables": table}
    ids["scores"] = post(manager, "scores/", {"run": run["id"], "aligner": "rouge"})["id"]
    ids["retrievals"] = post(manager, "retrievals/", {"run": run["id"], "methods": ["tfidf"]})["id"]
    ids["studies"] = post(manager, "studies/", {"runs": [run["id"]], "size": 200})["id"]
    item = post(cast.annotator, "alignments/next/")
    ids["alignments"] = post(cast.annotator, "alignments/", {"item": item["id"], "links": []})["id"]
    experiment = api(manager).post(f"/api/projects/{project.pk}/experiments/", {"methods": ["tfidf"]})
    Job.objects.filter(state=State.QUEUED).update(state=State.CANCELLED)  # its three trainings take minutes
    return ids | {"experiments": experiment.json()["id"], "table": 1, "tables": 1}
