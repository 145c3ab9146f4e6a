"""The weight of the labelling pages, and how soon they answer a key.

    python -m benchmarks.labelling_pages [--data ../shared/data] [--captions 100000]

It starts a real `togaki serve`, and drives Chromium. A delay runs from the key event's own time stamp to the first task
after the frame that shows its effect. `cpu_ms` is all the work of the page's main thread, for each key, and depends
less on what else the machine is doing.
"""

import argparse
import itertools
import json
import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from annotator.formats.timecodes import clock
from tests.servers import OWN_PASSWORD, Togaki

CUES = 900
PRESSES = 100

# With `untilChanged`, the clock runs on until the item on screen is another one.
STOPWATCH = """
addEventListener("keydown", ({ timeStamp, key }) => {
  if (key === "Control") return;
  const shown = () => (document.getElementById("work")?.hidden ? null : document.getElementById("caption")?.firstChild);
  const was = document.getElementById("caption")?.textContent;
  const ready = () => !window.untilChanged || (shown() && shown().parentNode.textContent !== was);
  window.delay = new Promise((resolve) => {
    const stop = () => resolve(performance.now() - timeStamp);
    const frame = () => (ready() ? setTimeout(stop) : requestAnimationFrame(frame));
    requestAnimationFrame(frame);
  });
}, true);
"""
WEIGHT = """() => performance.getEntriesByType("resource").filter(({ name }) => /\\.(js|css)$/.test(name))
  .reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0)"""


def write_inputs(data, folder, count):
    """A programme with a sentence in every cue, which is the longest transcript that 900 cues make, and captions."""
    passages = map(json.loads, (data / "ja/passages.jsonl").read_text(encoding="utf-8").splitlines())
    sentences = itertools.islice((text for passage in passages for text in passage["sentences"]), CUES)
    cues = [f"{n + 1}\n{clock(4 * n)} --> {clock(4 * n + 3)}\n{text}\n" for n, text in enumerate(sentences)]
    (folder / "programme.srt").write_text("\n".join(cues), encoding="utf-8")
    videos = json.loads((data / "en/activitynet_captions_train.json").read_text(encoding="utf-8"))
    captions = itertools.cycle(text for video in videos.values() for text in video["sentences"])
    rows = (
        {"id": str(n), "video": f"v{n // 5}", "caption": text} for n, text in zip(range(count), captions, strict=False)
    )
    (folder / "captions.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")


def time_keys(page, keys, pause, before=lambda: None):
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu_seconds():
        return next(
            one["value"] for one in session.send("Performance.getMetrics")["metrics"] if one["name"] == "TaskDuration"
        )

    delays, began = [], cpu_seconds()
    for key in itertools.islice(itertools.cycle(keys), PRESSES):
        before()
        page.wait_for_timeout(pause)
        page.keyboard.press(key)
        delays.append(page.evaluate("window.delay"))
    expect(page.locator("#save-state")).to_have_attribute("data-state", "saved", timeout=60_000)
    return {
        "median_ms": round(statistics.median(delays), 1),
        "cpu_ms": round((cpu_seconds() - began) * 1000 / PRESSES, 1),
        "p95_ms": round(statistics.quantiles(delays, n=20)[-1], 1),
    }


def measure(browser, togaki, task, file):
    project = togaki.command("project", "add", task, "--task", task)[0]["id"]
    password = togaki.command("user", "add", task, "--project", project, "--role", "annotator")[0]["password"]
    togaki.command("import", project, file)
    page = browser.new_page(viewport={"width": 1360, "height": 860}, locale="en")
    page.set_default_timeout(120_000)
    page.add_init_script(STOPWATCH)
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.send("Network.setCacheDisabled", {"cacheDisabled": True})
    page.goto(f"{togaki.url}/projects/{project}/label/")
    page.fill("[name=username]", task)
    togaki.sign_in(task, password)
    page.fill("[name=password]", OWN_PASSWORD)
    page.keyboard.press("Enter")

    def report(name, what, **figures):
        print(json.dumps({"page": name, "what": what, **figures}), flush=True)

    def opened(name, ready):
        page.wait_for_selector(ready)
        page.wait_for_timeout(3000)
        report(name, "script and style, uncompressed", kB=round(page.evaluate(WEIGHT) / 1000, 1))

    if task == "segments":
        page.get_by_role("button", name="Next programme").click()
        opened("transcript", "#lines .selected")
        lines = page.locator("#lines > li").count()
        report("transcript", "move to paint", sentences=lines, **time_keys(page, ["ArrowDown"], 100))
        report("transcript", "extend or mark to paint", sentences=lines, **time_keys(page, ["ArrowRight", "n"], 200))
        page.goto(f"{togaki.url}/projects/{project}/label/quick/")
        opened("quick mode", "#caption .key")
        page.evaluate("window.untilChanged = true")
        report("quick mode", "submit to next item", **time_keys(page, ["n"], 400))
    else:
        opened("describing", "#draft:not([hidden])")
        page.evaluate("window.untilChanged = true")
        figures = time_keys(page, ["Control+Enter"], 400, lambda: page.keyboard.insert_text("A man waves."))
        report("describing", "submit to next item", **figures)
    page.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--captions", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Togaki(Path(name) / "home") as togaki, sync_playwright() as playwright:
        folder = Path(name)
        write_inputs(arguments.data, folder, arguments.captions)
        togaki.serve()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        measure(browser, togaki, "segments", folder / "programme.srt")
        measure(browser, togaki, "descriptions", folder / "captions.jsonl")


if __name__ == "__main__":
    main()
