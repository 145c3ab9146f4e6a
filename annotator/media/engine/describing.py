"""A caption for each shot, from a vision-language model of the SmolVLM family."""

import re
from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np

from annotator.formats.containers import MediaFacts, frames_of, open_media, origin_of, picture_of
from annotator.formats.records import Cue
from annotator.media.engine.frames import shown_pictures
from annotator.media.engine.hub import fetch
from annotator.text.messages import InputError
from annotator.text.progress import SILENT, Progress

QUESTION = "Describe what is happening in this image in one short sentence."
MOST_TOKENS = 48
# A picture whose shades spread less than this, of 255, is blank.
LEAST_SPREAD = 3
_OPENING = re.compile(
    r"^(?:in )?(?:the|this) (?:image|picture|scene|video),? (?:shows|depicts|features|is of)? *", re.I
)


class Describer:
    """It prepares the picture itself, as one tile. The model's own processor needs torchvision."""

    def __init__(self, name: str) -> None:
        import torch
        from transformers import AutoConfig, AutoModelForImageTextToText, AutoTokenizer

        folder = fetch(name)
        config = AutoConfig.from_pretrained(folder)
        if config.model_type not in ("smolvlm", "idefics3"):
            raise InputError("%(name)s is not a SmolVLM or Idefics3 model.", name=name)
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        network: Any = AutoModelForImageTextToText.from_pretrained(folder, dtype=torch.float32, use_safetensors=True)
        self.network = network.to(self.device).eval()
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        self.side = config.vision_config.image_size
        tile = "<image>" * (self.side // config.vision_config.patch_size // config.scale_factor) ** 2
        around = "<fake_token_around_image>"
        prompt = f"<|im_start|>User:{around}<global-img>{tile}{around}{QUESTION}<end_of_utterance>\nAssistant:"
        self.prompt = self.tokenizer(prompt, return_tensors="pt", add_special_tokens=False).to(self.device)

    def caption(self, image: Any) -> str:
        import torch

        shades = np.asarray(image.resize((self.side, self.side)), np.float32)
        if shades.std((0, 1)).max() < LEAST_SPREAD:
            return ""
        pixels = torch.from_numpy(shades / 127.5 - 1).permute(2, 0, 1)[None, None].to(self.device)
        with torch.inference_mode():
            tokens = self.network.generate(
                **self.prompt,
                pixel_values=pixels,
                max_new_tokens=MOST_TOKENS,
                do_sample=False,
                stop_strings=["."],
                tokenizer=self.tokenizer,
            )
        said = self.tokenizer.decode(tokens[0, self.prompt["input_ids"].shape[1] :], skip_special_tokens=True)
        text = _OPENING.sub("", " ".join(said.split()))
        return text[:1].upper() + text[1:]


def _picture_at(container: Any, seconds: float) -> Any:
    """A transport stream has no index, so it is entered earlier until a key frame comes in time."""
    stream = picture_of(container)
    wanted, chosen = origin_of(container) + seconds, None
    for back in (0, 2, 10, 60):
        container.seek(max(0, int((wanted - back) / stream.time_base)), stream=stream)
        frames = frames_of(container, stream)
        if (chosen := next(frames, chosen)) and (chosen.time or 0) <= wanted:
            break
    if chosen is None:
        return None
    for frame in frames:
        if (frame.time or 0) > wanted:
            break
        chosen = frame
    shown = shown_pictures(stream, chosen, 720)
    return [*shown.push(chosen), *shown.flush()][0].to_image()


def describe(
    stream: IO[bytes],
    name: str,
    shots: Sequence[tuple[float, float]],
    describer: Describer,
    progress: Progress = SILENT,
) -> Iterator[Cue]:
    """Each is described by its middle picture."""
    with open_media(stream, name) as container:
        for done, (start, end) in enumerate(shots):
            progress.step(done, len(shots))
            image = _picture_at(container, (start + end) / 2)
            if text := describer.caption(image) if image else "":
                yield Cue(start, end, text, text)


def check_picture(facts: MediaFacts, name: str) -> None:
    if not facts.has_picture:
        raise InputError("This media has no picture.", file=name)
