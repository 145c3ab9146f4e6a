"""The training loop that both neural rewriters share: batches, schedule, early stopping and resuming."""

import math
import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any, Protocol

import torch

from annotator.text.progress import Progress
from rewriter.engine.checkpoints import Checkpoints
from rewriter.engine.evaluation import Measure, make_measure
from rewriter.engine.interface import Example
from rewriter.engine.variations import Variations

CHECKPOINT_SECONDS = 60
LOSS_POINTS = 200
# An example is learnt once its whole target has this probability.
LEARNT = 0.9


@dataclass(frozen=True)
class Recipe:
    epochs: int
    mixed_epochs: int
    """Passes over the pre-training pairs and the descriptions together. They come first."""
    batch_size: int
    batch_tokens: int
    """The most in a padded batch. It bounds the time of one step, and so the wait after a cancel."""
    weight_decay: float = 0.0
    averaging: float = 0.0
    """The decay of a moving average of the weights, which is what gets scored and kept. 0 keeps none."""
    grafted_share: float = 0.0
    joined_share: float = 0.0
    resting_share: float = 0.0
    """The share of the examples learnt in one epoch that sit out the next. Their gradients are nearly zero."""


class Encoded(Protocol):
    @property
    def source(self) -> Sequence[Any]: ...

    @property
    def target(self) -> Sequence[Any]: ...


class Learner(Protocol):
    """A model in training. In its examples, `action` already holds the tag."""

    network: torch.nn.Module
    recipe: Recipe

    def parameter_groups(self) -> list[dict[str, Any]]:
        """What to train, each group with its peak `lr`."""

    def encode(self, example: Example) -> Encoded: ...

    def loss(self, batch: Sequence[Any]) -> torch.Tensor:
        """Each item's, summed over its target tokens."""

    def rewrite(self, batch: Sequence[Any], tick: Callable[[], None]) -> list[list[str]]:
        """Greedy search. A slow one calls `tick` on the way."""

    def save(self, folder: Path, tick: Callable[[], None]) -> dict[str, Any]:
        """Write the model's files, and return what its manifest must hold."""


@dataclass
class History:
    """Where training stands. With the weights and the optimiser's moments, it is all that resuming needs."""

    epoch: int = 0
    batch: int = 0
    steps: int = 0
    scores: list[float] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)
    kept_epoch: int = 0
    # The places in the training data of what was learnt before this epoch, and of what is learnt by now.
    learnt_before: list[int] = field(default_factory=list)
    learnt: list[int] = field(default_factory=list)

    def stale_epochs(self) -> int:
        """How long ago either the development AE or the development loss was at its best."""
        if not self.scores:
            return 0
        return len(self.scores) - 1 - max(self.scores.index(max(self.scores)), self.losses.index(min(self.losses)))


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@contextmanager
def reproducible(seed: int) -> Iterator[None]:
    """Seed PyTorch and choose its repeatable GPU kernels, leaving the caller's generators as they were."""
    on_gpu = device().type == "cuda"
    with torch.random.fork_rng(devices=[torch.cuda.current_device()] if on_gpu else []):
        torch.manual_seed(seed)
        before = torch.are_deterministic_algorithms_enabled()
        if on_gpu:
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.use_deterministic_algorithms(True)
        try:
            yield
        finally:
            if on_gpu:
                torch.use_deterministic_algorithms(before)


def development_measure() -> Measure:
    """Stricter than the paper's, at whose threshold of 0.5 nearly every epoch looks alike."""
    return replace(make_measure("rouge", one_to_one=True), thresholds=(0.85, 0.85))


def batches(items: Sequence[Encoded], size: int, tokens: int) -> list[list[int]]:
    """Group the indices of items of like length, so that little time goes on padding."""
    lengths = [(len(item.source), len(item.target)) for item in items]
    groups: list[list[int]] = []
    source = target = 0
    for index in sorted(range(len(items)), key=lambda i: (lengths[i][1] // 3, lengths[i][0] // 2)):
        source, target = max(source, lengths[index][0]), max(target, lengths[index][1])
        if not groups or len(groups[-1]) == size or (len(groups[-1]) + 1) * (source + target) > tokens:
            groups.append([])
            source, target = lengths[index]
        groups[-1].append(index)
    return groups


class Trainer:
    def __init__(
        self,
        learner: Learner,
        training: Sequence[Example],
        development: Sequence[Example],
        pretraining: Sequence[Example],
        seed: int,
        progress: Progress,
        checkpoints: Checkpoints | None,
    ) -> None:
        self.learner, self.recipe, self.seed = learner, learner.recipe, seed
        self.training, self.development, self.pretraining = training, development, pretraining
        self.progress, self.checkpoints = progress, checkpoints
        self.variations = Variations(training)

        groups = learner.parameter_groups()
        self.peak_rates = [group["lr"] for group in groups]
        self.weights = [weight for group in groups for weight in group["params"]]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=self.recipe.weight_decay, fused=True)
        self.average = [weight.detach().clone() for weight in self.weights] if self.recipe.averaging else []
        self.kept: list[torch.Tensor] = []
        self.history = History()
        self.saved_at = time.monotonic()

        self.mixed_epochs = self.recipe.mixed_epochs if pretraining else 0
        self.epochs = self.mixed_epochs + self.recipe.epochs
        # Work is counted in characters, which time follows closely enough for an estimate of what is left.
        mixed, alone = _characters([*training, *pretraining]), _characters(training)
        self.work = [mixed] * self.mixed_epochs + [alone] * self.recipe.epochs
        self.scoring_work = _characters(development)
        self.done = 0.0
        self.total = sum(self.work) + (self.recipe.epochs + 1) * self.scoring_work

    def run(self) -> History:
        """Train, and leave the network with the weights that were kept."""
        self._resume()
        history = self.history
        patience = min(max(3, self.recipe.epochs // 2), 10)
        while history.epoch < self.epochs:
            # Stopping dead would leave a model that the full learning rate is still shaking.
            cooling = history.stale_epochs() >= patience
            self._train_epoch(cooling)
            if history.epoch >= self.mixed_epochs:
                self._score()
            history.epoch, history.batch, history.learnt_before = history.epoch + 1, 0, list(history.learnt)
            if cooling and history.epoch < self.epochs:
                self.progress.log("Stopped early: no better for %(count)s epochs.", count=patience)
                break
        _copy(self.kept, self.weights)
        self.learner.network.eval()
        return self.history

    def tick(self) -> None:
        self.progress.step(self.done, self.total)

    def _lesson(self) -> list[list[tuple[int, Encoded]]]:
        """This epoch's batches, which depend on nothing but the seed and the epochs before. Each item has its place."""
        generator = random.Random(f"{self.seed} {self.history.epoch}")
        resting = {place for place in self.history.learnt_before if generator.random() < self.recipe.resting_share}
        examples = []
        for place, example in enumerate(self.training):
            if generator.random() < self.recipe.grafted_share:
                example = self.variations.grafted(example, generator)
            if generator.random() < self.recipe.joined_share:
                example = self.variations.joined(example, generator)
            examples.append((place, example))
        examples = [each for each in examples if each[0] not in resting] or examples
        if self.history.epoch < self.mixed_epochs:
            examples += enumerate(self.pretraining, len(self.training))
        generator.shuffle(examples)
        items = []
        for place, example in examples:
            self.tick()
            items.append((place, self.learner.encode(example)))
        groups = batches([item for _, item in items], self.recipe.batch_size, self.recipe.batch_tokens)
        generator.shuffle(groups)
        return [[items[index] for index in group] for group in groups]

    def _train_epoch(self, cooling: bool) -> None:
        history = self.history
        start = sum(self.work[: history.epoch]) + len(history.scores) * self.scoring_work
        self.done = max(self.done, start)
        lesson = self._lesson()
        # One divisor for all batches: a batch's own length would make a token of a short target count for more.
        divisor = fmean(sum(len(item.target) for _, item in batch) for batch in lesson)
        report_every = math.ceil(len(lesson) / max(1, LOSS_POINTS // self.epochs))
        loss_sum = tokens = 0.0
        self.learner.network.train()
        for numbered in lesson[history.batch :]:
            places, batch = zip(*numbered, strict=True)
            self.done = start + self.work[history.epoch] * history.batch / len(lesson)
            self.tick()
            losses = self._step(batch, self._rate(history.batch / len(lesson), cooling), divisor)
            loss_sum += sum(losses)
            if self.recipe.resting_share:
                learnt = {place for place, loss in zip(places, losses, strict=True) if loss < -math.log(LEARNT)}
                history.learnt = sorted(set(history.learnt).difference(places) | learnt)
            tokens += sum(len(item.target) for item in batch)
            history.batch += 1
            if history.batch % report_every == 0 or history.batch == len(lesson):
                self.progress.measure("loss", history.epoch + history.batch / len(lesson), loss_sum / tokens)
                loss_sum = tokens = 0.0
            if time.monotonic() - self.saved_at >= CHECKPOINT_SECONDS:
                self._save()
        self.done = start + self.work[history.epoch]

    def _rate(self, share_of_epoch: float, cooling: bool) -> float:
        """The share of the peak learning rate: a short rise, then a straight fall to nothing."""
        share = (self.history.epoch + share_of_epoch) / self.epochs
        rise = min(1.0, max((self.history.steps + 1) / 100, share / 0.05))
        return rise * (1 - share) * (1 - share_of_epoch if cooling else 1)

    def _step(self, batch: Sequence[Encoded], rate: float, divisor: float) -> list[float]:
        self.history.steps += 1
        steps = self.history.steps
        # Seeding each step makes dropout the same whether or not the run was resumed.
        torch.manual_seed(self.seed * 1_000_003 + steps)
        for group, peak in zip(self.optimiser.param_groups, self.peak_rates, strict=True):
            group["lr"] = peak * rate
        losses = self.learner.loss(batch)
        (losses.sum() / divisor).backward()
        torch.nn.utils.clip_grad_norm_(self.weights, 1.0)
        self.optimiser.step()
        self.optimiser.zero_grad()
        if self.average:
            with torch.no_grad():
                torch._foreach_lerp_(self.average, self.weights, max(1 - self.recipe.averaging, 9 / (steps + 8)))
        return losses.tolist()

    def _score(self) -> None:
        history = self.history
        self.learner.network.eval()
        with self._averaged(), torch.no_grad():
            scores, loss = self._rewrite_development()
            history.scores.append(fmean(scores))
            history.losses.append(loss)
            # A small split is noisy. A later epoch has learnt more, so only a clear fall counts against it.
            if history.scores[-1] >= max(history.scores) - pstdev(scores) / math.sqrt(len(scores)):
                self.kept = [weight.detach().clone() for weight in self.weights]
                history.kept_epoch = len(history.scores)
        self.progress.measure("ae", history.epoch + 1, history.scores[-1])
        self.progress.log(
            "Epoch %(epoch)s of %(epochs)s: development AE %(ae)s, loss %(loss)s.",
            epoch=history.epoch + 1,
            epochs=self.epochs,
            ae=f"{history.scores[-1]:.3f}",
            loss=f"{loss:.3f}",
        )

    def _rewrite_development(self) -> tuple[list[float], float]:
        """Each caption's AE, and the loss per token."""
        items = [self.learner.encode(example) for example in self.development]
        sides: list[tuple[Sequence[str], list[str]]] = []
        loss = 0.0
        for group in batches(items, 4 * self.recipe.batch_size, 2 * self.recipe.batch_tokens):
            self.tick()
            batch = [items[index] for index in group]
            loss += self.learner.loss(batch).sum().item()
            references = [self.development[index].sentences for index in group]
            sides += zip(references, self.learner.rewrite(batch, self.tick), strict=True)
            self.done += self.scoring_work * len(group) / len(items)
        scores = [alignment.ae for alignment in development_measure().align_all(sides)]
        return scores, loss / sum(len(item.target) for item in items)

    @contextmanager
    def _averaged(self) -> Iterator[None]:
        current = [weight.detach().clone() for weight in self.weights] if self.average else []
        _copy(self.average, self.weights)
        yield
        _copy(current, self.weights)

    def _save(self) -> None:
        if self.checkpoints:
            states = [self.optimiser.state[weight] for weight in self.weights]
            moments = {name: [state[name] for state in states] for name in ("step", "exp_avg", "exp_avg_sq")}
            tensors = {"weights": self.weights, "average": self.average, "kept": self.kept, **moments}
            self.checkpoints.save(tensors, asdict(self.history))
        self.saved_at = time.monotonic()

    def _resume(self) -> None:
        if not self.checkpoints or not (found := self.checkpoints.load()):
            return
        tensors, history = found
        self.history = History(**history)
        _copy(tensors.pop("weights"), self.weights)
        _copy(tensors.pop("average", []), self.average)
        self.kept = tensors.pop("kept", [])
        state = {index: {name: tensors[name][index] for name in tensors} for index in range(len(self.weights))}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        self.progress.log("Resumed from a checkpoint in epoch %(epoch)s.", epoch=self.history.epoch + 1)


def _characters(examples: Sequence[Example]) -> int:
    return sum(len(example.caption) + sum(map(len, example.sentences)) for example in examples)


def _copy(sources: Sequence[torch.Tensor], targets: Sequence[torch.Tensor]) -> None:
    with torch.no_grad():
        for source, target in zip(sources, targets, strict=False):
            target.copy_(source)
