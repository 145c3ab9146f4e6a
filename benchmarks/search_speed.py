"""Search through the API at 1,000,000 real cues against 100,000. Target: a median ratio under 2.

    python -m benchmarks.search_speed FOLDER [--postgresql URL] [--label-studio PROGRAM] [--keep FOLDER]

FOLDER holds Japanese SRT files, a series to each folder. They are taken in a seeded order, and the small archive is the
first tenth of the large one. Each gets its folder as its series, and a made-up date. Queries are drawn from the small
archive's running text, so a word is as likely to be asked for as it is to be said. The two servers take turns, so that
a busy machine slows both alike. Label Studio is given the large archive's cues, and some of the one-word queries.
"""

import argparse
import json
import random
import shutil
import statistics
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from more_itertools import chunked

from annotator.formats import read_cues
from annotator.text.japanese import KANJI, tagger
from annotator.text.messages import InputError
from benchmarks.versus_label_studio import label_studio, seconds
from tests.servers import Api, Togaki, new_database

QUERIES_A_KIND, ROUNDS = 15, 5
DETAILS = """import datetime, random
for one in Programme.objects.all():
    date = datetime.date(2000, 1, 1) + datetime.timedelta(random.Random(one.title).randrange(9000))
    Programme.objects.filter(pk=one.pk).update(date=date, series=one.title.split("-")[0])"""


def archive(folder: Path, cues: int) -> dict[Path, list[str]]:
    """Files with the text of their cues, until there are so many."""
    paths, found = sorted(folder.rglob("*.srt")), {}
    random.Random(0).shuffle(paths)
    while cues > 0:
        path = paths.pop()
        try:
            found[path] = [cue.text for cue in read_cues(path.name, path.read_bytes())]
        except InputError:
            continue
        cues -= len(found[path])
    return found


def draw_queries(texts: list[str]) -> dict[str, list[dict[str, str]]]:
    chance, names, nouns, pairs, phrases = random.Random(0), [], [], [], []
    for text in chance.sample(texts, 5000):
        words = [(word.surface, word.feature) for word in tagger()(text)]
        own = [(at, *word) for at, word in enumerate(words) if word[1].pos1 == "名詞" and KANJI.match(word[0])]
        names += [(surface, feature.kana) for _, surface, feature in own if feature.pos2 == "固有名詞"]
        nouns += [surface for _, surface, feature in own if feature.pos2 == "普通名詞"]
        if len(own) > 1:
            pairs.append((own[0][1], own[-1][1]))
            phrases.append("".join(surface for surface, _ in words[own[0][0] : own[0][0] + 3]))
    some = partial(chance.sample, k=QUERIES_A_KIND)
    return {
        "name": [{"q": name} for name, _ in some(names)],
        "name in kana": [{"q": kana} for _, kana in some(names)],
        "noun": [{"q": noun} for noun in some(nouns)],
        "two nouns": [{"q": " ".join(pair)} for pair in some(pairs)],
        "phrase": [{"q": f'"{phrase}"'} for phrase in some(phrases)],
        "OR and minus": [{"q": f"{one} OR {other} -{chance.choice(nouns)}"} for one, other in some(pairs)],
        "noun, by date": [{"q": noun, "sort": "newest"} for noun in some(nouns)],
        "noun, in one year": [{"q": noun, "date_from": "2010-01-01", "date_to": "2010-12-31"} for noun in some(nouns)],
        "particle": [{"q": particle} for particle in "のはをにが"],
        "browsing": [{}, {"sort": "oldest"}, {"programme": "20"}],
    }


def serve(stack: ExitStack, home: Path, files: list[Path], postgresql: str | None) -> Api:
    is_new, address = not home.exists(), home / "database"
    home.mkdir(parents=True, exist_ok=True)
    if is_new and postgresql:
        address.write_text(new_database(postgresql))
    togaki = stack.enter_context(Togaki(home, **({"TOGAKI_DATABASE_URL": address.read_text()} if postgresql else {})))
    if is_new:
        (copies := home / "archive").mkdir()
        series = {folder: number for number, folder in enumerate(dict.fromkeys(path.parent for path in files))}
        for number, path in enumerate(files):
            shutil.copy(path, copies / f"{series[path.parent]}-{number}.srt")
        togaki.command("project", "add", "Archive", "--task", "segments")
        togaki.attempt("import", 1, copies)
        togaki.command("shell", "-v0", "-c", DETAILS)
        shutil.rmtree(copies)
    token = togaki.command("user", "add", f"admin-{togaki.port}", "--admin")[0]["token"]
    togaki.serve("--processes", "1")
    return Api(f"{togaki.url}/api/projects/1/", token)


def milliseconds(*works: Callable[[], object], rounds: int = ROUNDS) -> list[float]:
    """The median time of each, in turns."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [1000 * statistics.median(each) for each in zip(*times, strict=True)]


def report(kind: str, times: list[list[float]], names: tuple[str, str] = ("small_ms", "large_ms")) -> None:
    first, second = (statistics.median(each) for each in zip(*times, strict=True))
    figures = dict(
        zip((*names, "ratio", "slowest_ms"), (first, second, second / first, max(map(max, times))), strict=True)
    )
    print(json.dumps({"queries": kind} | {name: round(value, 2) for name, value in figures.items()}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs=2, default=[100_000, 1_000_000])
    parser.add_argument("--postgresql", help="the address of a server on which two databases may be made")
    parser.add_argument("--label-studio", help="the label-studio program")
    parser.add_argument("--keep", type=Path, help="build the two homes here, or use those that are")
    arguments = parser.parse_args()
    archives = [archive(arguments.folder, size) for size in arguments.sizes]
    small_texts, large_texts = ([text for texts in files.values() for text in texts] for files in archives)
    queries = draw_queries(small_texts)
    with ExitStack() as stack:
        homes = arguments.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        apis = [
            serve(stack, homes / str(size), list(files), arguments.postgresql)
            for size, files in zip(arguments.sizes, archives, strict=True)
        ]
        print(json.dumps({"programmes": [api.count("programmes/") for api in apis]}), flush=True)
        everything = []
        for kind, some in queries.items():
            times = [milliseconds(*(partial(api.get, "search/", params=one) for api in apis)) for one in some]
            report(kind, times)
            everything += times
        report("all", everything)
        if arguments.label_studio:
            tool = stack.enter_context(label_studio(arguments.label_studio))
            project = tool.new_project()
            for texts in chunked(large_texts, 100_000):
                tool.load(project, texts, False)
            words = [one["q"] for kind in ("name", "noun") for one in queries[kind][:5]]
            ours = partial(apis[1].get, "search/")
            times = [
                milliseconds(partial(ours, params={"q": word}), partial(tool.search, project, word), rounds=3)
                for word in words
            ]
            report("one word", times, ("togaki_ms", "label_studio_ms"))


if __name__ == "__main__":
    main()
