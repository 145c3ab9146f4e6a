"""Fine-tuning a pretrained sequence-to-sequence model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
import transformers
from ctranslate2.converters import TransformersConverter
from tokenizers import Tokenizer
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from annotator.text.messages import InputError
from rewriter.engine.captions import longest_rewrite
from rewriter.engine.interface import Example, Options
from rewriter.engine.pretrained.serving import CONVERTED, FINE_TUNED
from rewriter.engine.pretrained.shortlist import write_shortlist
from rewriter.engine.pretrained.text import Codec, Encoded
from rewriter.engine.ticking import while_ticking
from rewriter.engine.training import Recipe, device

# Each family's learning rate, as a share of the size of the weights that it changes.
RELATIVE_RATES = {"t5": 3e-3, "bart": 1e-3}
DROPOUT = 0.1
FEW_PAIRS = 2000
IGNORED = -100


class SteadyDropout(torch.nn.Dropout):
    """One mask for a whole sequence. On a CPU, drawing one for each token takes a seventh of a step."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return values * super().forward(torch.ones_like(values[:, :1])) if self.training else values


class PretrainedLearner:
    def __init__(self, network: Any, tokenizer: Any, recipe: Recipe, examples: Sequence[Example]) -> None:
        self.network, self.tokenizer, self.recipe = network.to(device()), tokenizer, recipe
        self.codec = Codec(Tokenizer.from_str(tokenizer.backend_tokenizer.to_str()), tokenizer.unk_token_id)
        # With the embeddings frozen, words that training never meets keep their place among those that it does.
        network.get_input_embeddings().requires_grad_(False)
        network.get_output_embeddings().requires_grad_(False)
        for module in list(network.modules()):
            if isinstance(getattr(module, "dropout", None), torch.nn.Dropout):
                module.dropout = SteadyDropout(module.dropout.p).train(module.training)
        items = [self.encode(example) for example in examples]
        self.written = {token for item in items for token in item.target}
        self.seen = torch.tensor(sorted({token for item in items for token in item.source + item.target}))

    def parameter_groups(self) -> list[dict[str, Any]]:
        """T5's tensors differ thirtyfold in size, so each gets a rate in proportion, as in Adafactor."""
        rate = RELATIVE_RATES[self.network.config.model_type]
        return [
            {"params": [weight], "lr": rate * max(0.01, weight.detach().square().mean().sqrt().item())}
            for weight in self.network.parameters()
            if weight.requires_grad
        ]

    def encode(self, example: Example) -> Encoded:
        return Encoded(self.codec.source(example.caption, example.action), self.codec.target(example.sentences))

    def loss(self, batch: Sequence[Encoded]) -> torch.Tensor:
        """The softmax covers only the tokens in the data, which spares about a quarter of the work."""
        network, config = self.network, self.network.config
        sources, mask = self._sources(batch)
        targets = _pad([item.target for item in batch], IGNORED)
        previous = _pad([[config.decoder_start_token_id, *item.target[:-1]] for item in batch], config.pad_token_id)
        memory = network.get_encoder()(input_ids=sources, attention_mask=mask).last_hidden_state
        decoded = network.get_decoder()(
            input_ids=previous, encoder_hidden_states=memory, encoder_attention_mask=mask, use_cache=False
        ).last_hidden_state[targets != IGNORED]
        if getattr(config, "scale_decoder_outputs", config.model_type == "t5" and config.tie_word_embeddings):
            decoded = decoded * config.d_model**-0.5

        counted, targets = targets != IGNORED, targets[targets != IGNORED]
        candidates, places = torch.cat([targets, self.seen.to(targets.device)]).unique(return_inverse=True)
        logits = functional.linear(decoded, network.get_output_embeddings().weight[candidates])
        if hasattr(network, "final_logits_bias"):
            logits = logits + network.final_logits_bias[:, candidates]
        losses = -logits.log_softmax(-1).gather(1, places[: len(targets), None])[:, 0]
        return torch.stack([own.sum() for own in losses.split(counted.sum(1).tolist())])

    def rewrite(self, batch: Sequence[Encoded], tick: Callable[[], None]) -> list[list[str]]:
        def report(written: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            tick()
            return scores

        sources, mask = self._sources(batch)
        written = self.network.generate(
            input_ids=sources,
            attention_mask=mask,
            # The reference bounds the search: anything much longer is wrong already.
            max_new_tokens=min(longest_rewrite(sources.size(1)), 10 + max(len(item.target) for item in batch)),
            logits_processor=transformers.LogitsProcessorList([report]),
        )
        return [self.codec.sentences(target, caption="") for target in written.tolist()]

    def save(self, folder: Path, tick: Callable[[], None]) -> dict[str, Any]:
        self.network.save_pretrained(folder / FINE_TUNED)
        self.tokenizer.save_pretrained(folder / FINE_TUNED)
        converter = TransformersConverter(str(folder / FINE_TUNED))
        while_ticking(lambda: converter.convert(str(folder / CONVERTED), quantization="int8", force=True), tick)
        while_ticking(lambda: write_shortlist(folder / CONVERTED, self.codec.tokenizer, self.written), tick)
        return {"unknown_id": self.tokenizer.unk_token_id, "end_token": self.tokenizer.eos_token}

    def _sources(self, batch: Sequence[Encoded]) -> tuple[torch.Tensor, torch.Tensor]:
        sources = _pad([item.source for item in batch], IGNORED)
        return sources.masked_fill(sources == IGNORED, self.network.config.pad_token_id), sources != IGNORED


def make_learner(
    training: Sequence[Example], pretraining: Sequence[Example], options: Options, tick: Callable[[], None]
) -> PretrainedLearner:
    network, tokenizer = while_ticking(lambda: _fetch(options.base_model), tick)
    recipe = Recipe(epochs=options.epochs or 3, mixed_epochs=1, batch_size=16, batch_tokens=1000, resting_share=0.85)
    if len(training) < FEW_PAIRS:
        epochs = options.epochs or (3 if len(pretraining) >= FEW_PAIRS else 8)
        recipe = replace(recipe, epochs=epochs, batch_size=8, grafted_share=0.5, joined_share=0.2, resting_share=0)
    return while_ticking(lambda: PretrainedLearner(network, tokenizer, recipe, [*training, *pretraining]), tick)


def _fetch(name: str) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # The cache first: on a closed network, asking the hub takes long to fail.
    for local_files_only in (True, False):
        try:
            return _open(name, local_files_only)
        except InputError:
            raise
        except Exception as error:  # The hub, transformers and tokenizers share no narrower class.
            cause = error
    if Path(name).exists() or Path(name).is_absolute():
        raise InputError(
            "The base model could not be read. Its folder needs config.json, a tokenizer and safetensors weights.",
            file=name,
        ) from cause
    raise InputError(
        "The model %(name)s is not on this machine and could not be downloaded. On a machine with a network, run "
        "“hf download %(name)s --local-dir FOLDER”, copy the folder here and give its path as the base model. "
        "It needs safetensors weights. The pointer-generator needs no download.",
        name=name,
    ) from cause


def _open(name: str, local_files_only: bool) -> tuple[Any, Any]:
    source = {"local_files_only": local_files_only, "trust_remote_code": False}
    config = transformers.AutoConfig.from_pretrained(name, **source)
    if config.model_type not in RELATIVE_RATES:
        raise InputError(
            "%(name)s is a %(family)s model. The base model must be one of: %(families)s.",
            name=name,
            family=config.model_type,
            families=", ".join(RELATIVE_RATES),
        )
    if config.model_type == "t5":
        config.dropout_rate = DROPOUT
    else:
        config.normalize_before = False  # CTranslate2's converter asks for it, and newer BART files leave it out.
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(name, config=config, use_safetensors=True, **source)
    # A summariser's own settings, such as a ban on repeated phrases, would forbid repeating the subject.
    network.generation_config = transformers.GenerationConfig(
        decoder_start_token_id=config.decoder_start_token_id,
        eos_token_id=config.eos_token_id,
        pad_token_id=config.pad_token_id,
    )
    return network.float(), transformers.AutoTokenizer.from_pretrained(name, **source)


def _pad(rows: Sequence[Sequence[int]], value: int) -> torch.Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value).to(device())
