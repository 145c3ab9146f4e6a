import pytest

from rewriter.engine import english
from rewriter.engine.evaluation import make_measure

pytestmark = pytest.mark.skipif(not english.is_available(), reason="the English pipeline is not installed")


@pytest.mark.parametrize(
    ("reference", "candidate", "ae"),
    [
        ("A man smiles.", "The man is smiling.", 1),
        ("A girl doesn't smile.", "A girl is not smiling.", 1),
        ("A boy goes home.", "A boy is going home.", 1),
        ("A young woman opens a door.", "A woman opens a door.", 1),
        ("A man plays a guitar on the stage.", "A man plays a guitar.", 1),
        ("A man is smiling.", "A man is not smiling.", 0),
        ("A man opens a door with a key.", "A man opens a door without a key.", 0),
        ("A man never opens the red door.", "A man opens the red door.", 0),
        ("A man opens a door.", "A woman opens a door.", 0),
        ("A man opens a door.", "A man closes a door.", 0),
        ("A man opens a door.", "A man opens a window.", 0),
        ("A boy chases a girl.", "A girl chases a boy.", 0),
        ("A tall man throws a ball.", "A tall man throws.", 0),
        ("A tall man looks at a dog.", "A tall man looks.", 0),
        ("A man opens the front door.", "A man opens the front door and sings.", 0),
    ],
)
def test_subject_verb_object_and_negation_must_agree(reference, candidate, ae):
    measure = make_measure("strict")
    assert measure.align([reference], [candidate]).ae == measure.align([candidate], [reference]).ae == ae


def test_a_repeated_or_invented_action_is_surplus():
    assert make_measure("strict").align(["A man bows."], ["A man bows.", "A man bows.", "A man sings."]).surplus == (
        1,
        2,
    )
