"""Fit a rewriter into a folder, and load one. PyTorch is imported only when one of these is called."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from annotator.text.messages import InputError
from annotator.text.progress import SILENT, Progress, Stage
from rewriter.engine import english
from rewriter.engine.captions import refusal
from rewriter.engine.interface import Example, Options, Rewriter
from rewriter.engine.second_opinion import WithRules, choose_trust
from rewriter.engine.splits import development_indices
from rewriter.engine.tags import Tagger
from rewriter.engine.teaching import taught_by_rules
from rewriter.engine.ticking import while_ticking

FORMAT = 1
MANIFEST = "rewriter.json"
MAX_EXAMPLE_CHARACTERS = 1200

# Each has `learner.make_learner` and `serving.load`.
_PACKAGES = {"best": "rewriter.engine.pretrained", "pointer-generator": "rewriter.engine.pointer"}


def fit(
    examples: Sequence[Example],
    folder: Path,
    options: Options,
    progress: Progress = SILENT,
    *,
    pretraining: Sequence[Example] = (),
    undescribed: Sequence[Example] = (),
    checkpoints: Path | None = None,
) -> dict[str, Any]:
    """Train a rewriter, write it to `folder` and return a summary that JSON can hold.

    `pretraining` is mixed with the examples for the first epochs. While the examples are few, so are some of the
    `undescribed` captions, as the rules describe them. A call with the same data, options and `checkpoints` folder
    as one that was killed goes on from its last checkpoint, and ends with the same model.
    """
    started = time.monotonic()
    starting = partial(progress.step, 0, 1)
    starting()
    held_out = set(development_indices(examples, options.seed))
    tagger = Tagger.for_examples(examples, options)
    tagged = [tagger.tagged(example) for example in examples]
    training = _usable([example for index, example in enumerate(tagged) if index not in held_out])
    development = _usable([tagged[index] for index in sorted(held_out)])
    extra = while_ticking(lambda: _usable([replace(example, action="") for example in pretraining]), starting)
    if not development or len(training) < len(development):
        raise InputError("Too few of the captions are English text of a usual length.")
    if skipped := len(examples) + len(pretraining) - len(training) - len(development) - len(extra):
        progress.log("Left out %(count)s pairs that are empty, very long or not English.", count=skipped)
    folder.mkdir(parents=True, exist_ok=True)
    taught = taught_by_rules(undescribed, training, development, options.seed, progress)
    extra += _usable([tagger.tagged(example) for example in taught])
    # Importing PyTorch and transformers from a cold disk can outlast the wait that a cancel is allowed.
    preset = while_ticking(lambda: import_module(f"{_PACKAGES[options.preset]}.learner"), starting)

    from rewriter.engine.checkpoints import Checkpoints
    from rewriter.engine.training import Trainer, development_measure, device, reproducible

    progress.log(
        "Training on %(training)s pairs, with %(development)s held out, on %(device)s.",
        training=len(training),
        development=len(development),
        device=device().type,
    )
    fingerprint = _fingerprint([training, development, extra])
    with reproducible(options.seed):
        learner = preset.make_learner(training, extra, options, starting)
        store = Checkpoints(checkpoints, f"{FORMAT} {fingerprint} {options} {learner.recipe}") if checkpoints else None
        trainer = Trainer(learner, training, development, extra, options.seed, progress, store)
        history = trainer.run()

    # The manifest goes last, so that a half-written folder never passes for a model.
    (folder / MANIFEST).unlink(missing_ok=True)
    model = learner.save(folder, trainer.tick)
    trust = None
    if options.preset == "best" and options.ask_rules and english.is_available():
        served = while_ticking(lambda: _serve(folder, model, options, tagger), trainer.tick)
        untagged = _usable([examples[index] for index in sorted(held_out)])
        trust = choose_trust(served, len(training), untagged, development_measure(), Stage(progress, 1, 1))
        if trust is None:
            progress.log("The rules made the held-out rewrites worse, so this model will not ask them.")
    summary = {
        "preset": options.preset,
        "pairs": len(training),
        "development_pairs": len(development),
        "pretraining_pairs": len(extra),
        "epochs": len(history.scores),
        "kept_epoch": history.kept_epoch,
        "development_ae": round(history.scores[history.kept_epoch - 1], 4),
        "asks_rules": trust is not None,
        "device": device().type,
        "seconds": round(time.monotonic() - started, 1),
    }
    manifest = {
        "format": FORMAT,
        "options": asdict(options),
        "labels": tagger.labels,
        "data": fingerprint,
        "summary": summary,
        "model": model,
        "trust": trust,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")
    if store:
        store.remove()
    progress.step(trainer.total, trainer.total)
    return summary


def load(folder: Path) -> Rewriter:
    """Load what `fit` wrote. The folder may be an upload, so nothing in it is trusted to be whole."""
    if not (folder / MANIFEST).is_file():
        raise InputError("This is not a rewriter's folder: it has no %(name)s.", name=MANIFEST, file=str(folder))
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise InputError("This rewriter was made by a newer Togaki. Upgrade to use it.", file=str(folder))
        options = Options(**manifest["options"])
        tagger = Tagger(options.tags, list(manifest["labels"]), options.seed)
        served = _serve(folder, manifest["model"], options, tagger)
        if manifest.get("trust") is None:
            return served
        english.require()
        return WithRules(served, abs(float(manifest["trust"])))
    except (InputError, ImportError):
        raise
    except Exception as error:  # The tokenizers library raises nothing narrower.
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:200]
        raise InputError("This rewriter's files are damaged (%(cause)s).", cause=cause, file=str(folder)) from error


def _serve(folder: Path, model: dict[str, Any], options: Options, tagger: Tagger) -> Rewriter:
    return import_module(f"{_PACKAGES[options.preset]}.serving").load(folder, model, options, tagger)


def _usable(examples: Sequence[Example]) -> list[Example]:
    tidy = (
        replace(
            example,
            caption=" ".join(example.caption.split()),
            sentences=[" ".join(sentence.split()) for sentence in example.sentences if sentence.strip()],
        )
        for example in examples
    )
    return [
        example
        for example in tidy
        if len(example.caption) + sum(map(len, example.sentences)) <= MAX_EXAMPLE_CHARACTERS
        and not refusal(example.caption)
    ]


def _fingerprint(groups: Sequence[Sequence[Example]]) -> str:
    rows = [[(example.caption, example.sentences, example.action) for example in group] for group in groups]
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()
