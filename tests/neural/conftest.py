import random
from functools import partial

import pytest

from annotator.text.progress import Progress
from rewriter.engine import models
from rewriter.engine.interface import Example, Options

PEOPLE = ["A man", "A woman", "The boy", "The girl", "He", "She"]
VERBS = ["lifts", "paints", "washes", "opens", "throws", "holds"]
THINGS = ["ball", "door", "chair", "box", "rope", "cup", "fence", "drum", "kite", "plate", "bag", "lamp"]


def invent(count, seed):
    """Captions of a small grammar that a tiny model learns in seconds. Five share a video."""
    generator = random.Random(seed)
    examples = []
    for number in range(count):
        person = generator.choice(PEOPLE)
        first, second = (f"{generator.choice(VERBS)} the {thing}" for thing in generator.sample(THINGS, 2))
        caption, sentences = generator.choice(
            [
                (f"{person} then {first}.", [f"{person} {first}."]),
                (f"{person} {first} and {second}.", [f"{person} {first}.", f"{person} {second}."]),
                (f"The {generator.choice(THINGS)} is shown.", []),
            ]
        )
        examples.append(Example(caption, sentences, f"video {number // 5}", f"Action {number // 5 % 3}"))
    return examples


class Killed(Exception):
    pass


class Recorder(Progress):
    """Keeps all that it is told, and raises as a cancelled job does once `stop_at` of the work is done."""

    Killed = Killed

    def __init__(self, stop_at=2):
        self.stop_at, self.shares, self.lines, self.curves = stop_at, [], [], {"loss": [], "ae": []}

    def step(self, done, total):
        self.shares.append(done / total)
        if done / total >= self.stop_at:
            raise Killed

    def log(self, template, /, **values):
        self.lines.append(template % values)

    def measure(self, curve, x, y):
        self.curves[curve].append((x, y))


@pytest.fixture(scope="session")
def recorder():
    return Recorder


@pytest.fixture(scope="session")
def examples():
    return invent(200, seed=0)


@pytest.fixture(scope="session")
def unseen():
    return invent(40, seed=1)


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Tiny tensors are slower on several threads."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def small_pointer():
    from rewriter.engine.pointer import learner

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(learner, "Shape", partial(learner.Shape, embedding=32, hidden=48, dropout=0.1))
        yield


@pytest.fixture(scope="module")
def fit_pointer(small_pointer, tmp_path_factory):
    def fit(examples, progress=None, pretraining=(), undescribed=(), checkpoints=None, **options):
        folder = tmp_path_factory.mktemp("pointer")
        options = Options("pointer-generator", **{"epochs": 1} | options)
        progress = progress or Recorder()
        return folder, models.fit(
            examples,
            folder,
            options,
            progress,
            pretraining=pretraining,
            undescribed=undescribed,
            checkpoints=checkpoints,
        )

    return fit
