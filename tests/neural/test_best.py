import socket
import time
from dataclasses import replace
from functools import partial

import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, pre_tokenizers, processors, trainers
from tokenizers.models import BPE, WordLevel

from annotator.text.messages import InputError
from rewriter.engine import english, models, training
from rewriter.engine.interface import Options
from rewriter.engine.pretrained import learner, shortlist
from rewriter.engine.pretrained.text import Codec

SPECIAL = {"pad_token_id": 0, "eos_token_id": 1, "decoder_start_token_id": 0, "d_model": 32}
CONFIGS = {
    "t5": partial(transformers.T5Config, d_kv=8, d_ff=32, num_layers=1, num_heads=4, **SPECIAL),
    "bart": partial(
        transformers.BartConfig,
        **{
            f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in (("layers", 1), ("ffn_dim", 32))
        },
        bos_token_id=0,
        forced_eos_token_id=None,
        **SPECIAL,
    ),
}


@pytest.fixture(scope="module")
def tokenizer(examples):
    pieces = Tokenizer(BPE(unk_token="<unk>"))
    pieces.pre_tokenizer, pieces.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    alphabet = list("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.,!</>")
    trainer = trainers.BpeTrainer(special_tokens=["<pad>", "</s>", "<unk>"], initial_alphabet=alphabet)
    pieces.train_from_iterator(["None", *(example.caption for example in examples)], trainer)
    pieces.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=pieces, pad_token="<pad>", eos_token="</s>", unk_token="<unk>", bos_token="<pad>"
    )


@pytest.fixture(params=CONFIGS)
def options(request, tokenizer, tmp_path):
    """Names a folder with a tiny untrained model of each family."""
    torch.manual_seed(0)
    config = CONFIGS[request.param](vocab_size=len(tokenizer))
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(tmp_path / "base")
    tokenizer.save_pretrained(tmp_path / "base")
    return Options(base_model=str(tmp_path / "base"), epochs=2, ask_rules=False)


@pytest.fixture
def codec(tokenizer):
    return Codec(Tokenizer.from_str(tokenizer.backend_tokenizer.to_str()), tokenizer.unk_token_id)


def test_a_resumed_run_gives_the_same_files_and_they_load(options, examples, recorder, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    whole, resumed = tmp_path / "whole", tmp_path / "resumed"
    models.fit(examples[:25], whole, options)
    with pytest.raises(recorder.Killed):
        models.fit(examples[:25], resumed, options, recorder(0.6), checkpoints=resumed)
    progress = recorder()
    models.fit(examples[:25], resumed, options, progress, checkpoints=resumed)
    assert any(line.startswith("Resumed") for line in progress.lines)
    for name in ("transformers/model.safetensors", "ctranslate2/model.bin"):
        assert (whole / name).read_bytes() == (resumed / name).read_bytes()

    empty, emoji = models.load(resumed).rewrite(["", "He lifts the cup 🙂."])
    assert (empty.sentences, str(empty.notes[0])) == ([], "The caption has no words.")
    assert str(emoji.notes[-1]) == "The model cannot read these characters: 🙂"


@pytest.mark.skipif(not english.is_available(), reason="the English pipeline is not installed")
def test_a_model_that_has_learnt_little_leans_on_the_rules(options, examples, tmp_path, monkeypatch):
    assert models.fit(examples[:25], tmp_path / "model", replace(options, ask_rules=True))["asks_rules"]
    [rewrite] = models.load(tmp_path / "model").rewrite(["He lifts the cup and waves."])
    assert (rewrite.sentences, rewrite.by_rules) == (["He lifts the cup.", "He waves."], True)
    monkeypatch.setenv("TOGAKI_ENGLISH_PIPELINE", "absent")
    with pytest.raises(InputError, match="pipeline absent is not installed"):
        models.load(tmp_path / "model")


def test_the_shortlist_lets_a_word_change_its_form_and_case(tmp_path):
    tokens = ["▁juggled", "▁juggles", "▁Juggle", "▁Jug", "▁is", "▁then", "▁zebra"]
    words = Tokenizer(WordLevel({token: index for index, token in enumerate(tokens)}))
    words.decoder = decoders.Metaspace()
    shortlist.write_shortlist(tmp_path, words, [tokens.index("▁then")])
    allowed = dict(line.split("\t") for line in (tmp_path / shortlist.FILE).read_text("utf-8").splitlines())
    assert allowed[""] == "▁is ▁then"
    assert allowed["▁juggled"] == "▁Jug ▁Juggle ▁juggled ▁juggles"


def test_the_loss_is_the_model_s_own_when_no_token_is_left_out(options, examples):
    student = learner.make_learner(examples, [], options, tick=lambda: None)
    student.seen = torch.arange(student.network.config.vocab_size)
    batch = [student.encode(example) for example in examples[:6]]
    tensor = partial(torch.tensor, device=training.device())
    expected = sum(
        student.network(input_ids=tensor([item.source]), labels=tensor([item.target])).loss * len(item.target)
        for item in batch
    )
    assert student.loss(batch).sum().item() == pytest.approx(expected.item(), rel=1e-4)


@pytest.mark.parametrize(
    ("caption", "sentences"),
    [
        ("The cup is shown.", []),
        ("Mr. Sato lifts the cup and shouts Hey!", ["Mr. Sato lifts the cup.", "Mr. Sato shouts Hey!"]),
        ("She hits a piñata, then waves to José.", ["She hits a piñata.", "She waves to José."]),
        ("He types </s> and {x}.", ["He types </s>.", "He types {x}."]),
    ],
)
def test_a_description_comes_back_as_it_was_written(codec, caption, sentences):
    assert codec.sentences(codec.target(sentences), caption) == sentences


def test_with_no_network_the_message_says_how_to_bring_a_model_in(examples, tmp_path, monkeypatch):
    def unplugged(*arguments, **keywords):
        raise OSError("Network is unreachable")

    monkeypatch.setattr(socket.socket, "connect", unplugged)
    monkeypatch.setattr(socket, "getaddrinfo", unplugged)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with pytest.raises(InputError, match="hf download studio/t5-absent --local-dir"):
        models.fit(examples, tmp_path, Options(base_model="studio/t5-absent"))


def test_a_folder_that_holds_no_usable_model_gets_its_own_message(examples, tmp_path):
    with pytest.raises(InputError, match="could not be read"):
        models.fit(examples, tmp_path / "out", Options(base_model=str(tmp_path)))
    transformers.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="is a bert model"):
        models.fit(examples, tmp_path / "out", Options(base_model=str(tmp_path)))


def test_ctranslate2_rewrites_as_the_fine_tuned_default_model_does(examples, tmp_path, monkeypatch):
    monkeypatch.setattr(shortlist, "SHORT_PIECE", 100)  # so little training leaves it wanting German words
    short = [example for example in examples if len(example.sentences) == 1][:20]
    try:
        models.fit(short, tmp_path, Options(epochs=1, ask_rules=False))
    except InputError as error:
        pytest.skip(str(error))
    caption = "A sailor ties a knot."
    (rewrite,) = models.load(tmp_path).rewrite([caption])

    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "transformers")
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(tmp_path / "transformers")
    inputs = tokenizer([caption], return_tensors="pt")
    written = network.generate(**inputs, max_new_tokens=30)[:, 1:]
    assert " ".join(rewrite.sentences) == tokenizer.decode(written[0], skip_special_tokens=True)
    likelihood = (-network(**inputs, labels=written).loss * written.size(1)).exp().item()
    assert rewrite.confidence == pytest.approx(likelihood, abs=0.1)
