import json
import runpy
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.text.messages import InputError
from rewriter.engine import english
from rewriter.engine.rules import RuleRewriter

CASES = """
A potter wets the clay and shapes a bowl. -> A potter wets the clay. | A potter shapes a bowl.
The boy waves while riding a scooter. -> The boy waves. | The boy is riding a scooter.
A chef stirs the soup as two waiters carry plates. -> A chef stirs the soup. | Two waiters carry plates.
A girl holding a lantern crosses the bridge. -> A girl is holding a lantern. | A girl crosses the bridge.
A man wearing a straw hat rows a boat. -> A man wearing a straw hat rows a boat.
A nurse talks to a boy who is hugging a pillow. -> A nurse talks to a boy. | A boy is hugging a pillow.
The farmer opened the gate and carried a bucket. -> The farmer opens the gate. | The farmer carries a bucket.
The sailors will raise the sail. -> The sailors raise the sail.
We see an old woman feeding pigeons. -> An old woman is feeding pigeons.
A baker is seen kneading dough and leads into her slicing a loaf. -> A baker is kneading dough. | She is slicing a loaf.
Several clips are shown of children flying kites. -> Children are flying kites.
Then, the tailor also folds the cloth in the end. -> The tailor folds the cloth.
In the garage, a mechanic lifts a wheel. -> In the garage, a mechanic lifts a wheel.
Two women are in a greenhouse watering the seedlings. -> Two women are watering the seedlings in a greenhouse.
She rinses and dries the teapot. -> She rinses the teapot. | She dries the teapot.
She laughs and opens the parcel. -> She laughs. | She opens the parcel.
He begins to sand the door and paint it. -> He begins to sand the door. | He begins to paint it.
A guide shows how to fold and tie a scarf. -> A guide shows how to fold and tie a scarf.
He whisks the eggs until they are fluffy. -> He whisks the eggs until they are fluffy.
The kite is caught by a tall boy. -> A tall boy catches the kite.
After drying the cup, she leaves. -> She is drying the cup. | She leaves.
A gymnast runs, flips and lands on the mat. -> A gymnast runs. | A gymnast flips. | A gymnast lands on the mat.
A girl in red dances. -> A girl in red dances.
A clown juggles with people watching. -> A clown juggles. | People are watching.
A woman smiles while belly dancing. -> A woman smiles. | A woman is belly dancing.
A dog barks and the postman steps back. -> The postman steps back.
woman swings the lamp back and fourth -> A woman swings the lamp back and forth.
A man rings a bell. A monk opens the door. -> A man rings a bell. | A monk opens the door.
Later, Ingrid steps onto the jetty. -> Ingrid steps onto the jetty.
Penny hands Tobias a ladle. -> Penny hands Tobias a ladle.
As Oskar kneels, Ines and Tobias nod. -> Oskar kneels. | Ines and Tobias nod.
Pale and shivering, Ines wades ashore. -> Ines is shivering. | Ines wades ashore.
Ines flinches and drops the tray. -> Ines flinches. | Ines drops the tray.
Oskar rows hard, his eyes on the lighthouse. -> Oskar rows hard.
person they fold a towel. -> A person folds a towel.
peel and slice the pears -> A person peels the pears. | A person slices the pears.
add oats salt and butter and stir -> A person adds oats salt and butter. | A person stirs.
warm the milk add oats and let it cool -> A person warms the milk. | A person adds oats. | A person lets it cool.
Gently fold the dough while counting. -> A person gently folds the dough. | A person is counting.
stir fry the leeks -> A person stir fries the leeks.
Do not shake the jar. -> A person does not shake the jar.
In a bowl, whisk the yolks. -> In a bowl, a person whisks the yolks.
Two men are standing outside drinking cider. -> Two men are standing outside. | Two men are drinking cider.
She sways back and forth and side to side. -> She sways back and forth and side to side.
The crate is lifted and moved slowly. ->
NARRATOR: Ines locks the gate. -> Ines locks the gate.
A sign reads, Oskar mends nets. ->
Smoke rises over Lisbon. ->
Slow motion shots of the harbour. ->
Her eyes stare at the ceiling. ->
The carrots are peeled and sliced. ->
A horse gallops across the meadow. ->
The camera pans over the harbour. ->
A man is wearing a green raincoat. ->
The words "Stop and wave" appear on the screen. ->
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_the_guidelines_are_followed(rewrite, case):
    caption, description = case.split(" ->")
    assert " | ".join(rewrite(caption).sentences) == description.strip()


def test_a_plain_caption_gets_more_confidence_than_a_tangled_one(rewrite):
    plain = rewrite("A man opens a window.")
    tangled = rewrite("man wth a hat sitting next to it flips and turns as well as shots of them talking and that ends")
    assert 1 > plain.confidence > 0.8 > tangled.confidence > 0


def test_odd_captions_get_a_note_and_leave_the_batch_whole(pipeline):
    long = " and ".join(f"a man lifts box {number}" for number in range(60))
    empty, japanese, lengthy, plain = RuleRewriter().rewrite(["", "男性が窓を開けます。", long, "He bows."])
    assert (empty.sentences, japanese.sentences, plain.sentences) == ([], [], ["He bows."])
    assert empty.notes and japanese.notes and lengthy.notes
    assert "box 59" in lengthy.sentences[-1]


VOCABULARY = """a the man men she her them who that is are was seen shown by of to in with and then while as well , . "
- 's not will flips cuts cutting wearing held dressed begins continues we see clips leads into himself one another
Ines Tobias add stir do : gently"""


@given(st.lists(st.lists(st.sampled_from(VOCABULARY.split()), max_size=14).map(" ".join), min_size=8, max_size=8))
def test_any_jumble_of_words_gives_well_formed_sentences(pipeline, captions):
    for rewrite in RuleRewriter().rewrite(captions):
        assert 0 <= rewrite.confidence <= 1
        assert all(sentence.endswith((".", '"')) and not sentence[0].islower() for sentence in rewrite.sentences)


def test_a_missing_pipeline_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("TOGAKI_ENGLISH_PIPELINE", "no_such_pipeline")
    assert not english.is_available()
    with pytest.raises(InputError, match="spacy download"):
        RuleRewriter().rewrite(["A man waves."])


def test_the_command_rewrites_without_loading_pytorch(pipeline, tmp_path):
    captions = tmp_path / "captions.jsonl"
    captions.write_text('{"id": "a", "caption": "A man bows and leaves."}\n')
    code = "import sys; from togaki.cli import main; main(sys.argv[1:]); assert 'torch' not in sys.modules"
    command = [sys.executable, "-c", code, "rewriter", "predict", "rules", captions]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    assert json.loads(printed) == {"id": "a", "sentences": ["A man bows.", "A man leaves."]}


def test_strict_ae_on_real_captions_and_confidence_ranks_errors(pipeline, shared_data):
    strict_ae = runpy.run_path(str(shared_data.parent / "tools" / "strict_ae.py"))["strict_ae"]
    rows = list(map(json.loads, (shared_data / "en" / "actions_train.jsonl").read_text().splitlines()[-600:]))
    rewrites = RuleRewriter().rewrite([row["caption"] for row in rows])
    ranked = sorted(zip(rows, rewrites, strict=True), key=lambda pair: -pair[1].confidence)
    scores = [strict_ae(row["sentences"], rewrite.sentences) for row, rewrite in ranked]
    assert sum(scores) / 600 >= 0.80
    assert sum(scores[:300]) / 300 > sum(scores[300:]) / 300 + 0.1
