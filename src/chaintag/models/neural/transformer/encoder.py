"""A Hugging Face model as an `Encoder`: from the hub, from a folder, or from a model file."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.models.auto.modeling_auto import MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING_NAMES
from transformers.utils import logging

from chaintag._support.arrays import Integers, offsets_from
from chaintag._support.files import FilePath
from chaintag.data import Batch
from chaintag.models.neural.devices import without_cudnn_attention
from chaintag.models.neural.encoder import Encoder
from chaintag.models.neural.transformer import probes
from chaintag.models.neural.transformer.pieces import LONGEST_WINDOW, Piecer, Pieces
from chaintag.storage import Fields, Record

_RESERVED_POSITIONS = 2  # RoBERTa and its kin count from there
_MOST_LAYERS = 256
_DROPOUT = 0.1


class Transformer(Encoder):
    """A word's vector is that of its first piece."""

    longest, overlap = 1024, 64

    def __init__(self, model: Any, piecer: Piecer) -> None:
        super().__init__()
        self.model, self.piecer, self.width = model, piecer, model.config.hidden_size
        self.dropout = nn.Dropout(_DROPOUT)

    @classmethod
    def pretrained(cls, name: FilePath, argument: str = "encoder") -> "Transformer":
        name = os.fspath(name)
        try:
            with _quietly():
                encoder = cls._fetched(name).eval()
                if not probes.ignores_padding(encoder, *encoder._extent):
                    raise ValueError(
                        "its output depends on padding, so a sentence's tags would depend on "
                        "the others in its batch"
                    )
        except Exception as error:  # each architecture and each kind of file fails in its own way
            cause = str(error).partition("\n")[0]
            raise ValueError(f"`{argument}=` {name!r} cannot be used: {cause}") from None
        return encoder

    @classmethod
    def _fetched(cls, name: str) -> "Transformer":
        safely = {"trust_remote_code": False}
        config = AutoConfig.from_pretrained(name, **safely)
        _check_is_encoder(config.to_dict())
        tokenizer = AutoTokenizer.from_pretrained(name, **safely)
        model, loaded = AutoModel.from_pretrained(
            name, dtype=torch.float32, output_loading_info=True, **safely
        )
        for missing in (x for x in loaded["missing_keys"] if "pooler" not in x):
            raise ValueError(f"it has no weights for {missing}")
        # Where the files are missing, a tokenizer is made up that knows no word.
        if not tokenizer.is_fast or len(tokenizer) <= 2 * len(tokenizer.all_special_ids):
            raise ValueError("it has no tokenizer.json")
        sample = tokenizer("a", return_special_tokens_mask=True)
        numbers, special = sample["input_ids"], sample["special_tokens_mask"]
        before = numbers[: special.index(0)]
        after = numbers[len(special) - special[::-1].index(0) :]
        positions = getattr(config, "max_position_embeddings", 0)
        room = min(positions - _RESERVED_POSITIONS if positions > 0 else 2**30, LONGEST_WINDOW)
        fields = {
            "tokenizer": tokenizer.backend_tokenizer.to_str(),
            "before": before,
            "after": after,
            "unknown": tokenizer.unk_token_id or 0,
            "padding": tokenizer.pad_token_id or 0,
            "window": room - len(before) - len(after),
        }
        # Most pieces never come up in training, and would fall out of step with those that do.
        table = _table_of(model).requires_grad_(False)
        return cls(model, Piecer.from_record(Record(fields), table.num_embeddings))

    @classmethod
    def from_record(cls, record: Record) -> "Transformer":
        """With random weights."""
        settings = _plain(json.loads(record.value("configuration", str)))
        _check_is_encoder(settings)
        try:
            config = AutoConfig.for_model(**settings)
            if config.num_hidden_layers > _MOST_LAYERS:
                raise ValueError(f"it has more than {_MOST_LAYERS} layers")
            model = AutoModel.from_config(config, trust_remote_code=False).float()
        except Exception as error:  # each architecture checks its settings in its own way
            raise ValueError(f"its encoder cannot be built: {error}") from None
        return cls(model, Piecer.from_record(record, _table_of(model).num_embeddings))

    @property
    def piece_vectors(self) -> Tensor:
        return _table_of(self.model).weight.detach()

    @property
    def _extent(self) -> tuple[int, int]:
        """How many pieces it knows, and how many it reads at once."""
        return _table_of(self.model).num_embeddings, self.piecer.window

    def check_is_as_saved(self, record: Record, weights: Record) -> None:
        """Another release of transformers may read the same settings as another network."""
        settings = json.loads(record.value("configuration", str))
        # Only learnt weights are in half precision. Releases differ in the buffers that they save.
        unused = (weights.fields[x] for x in weights.fields.keys() - self.state_dict().keys())
        is_same = not any(getattr(x, "dtype", None) == "float16" for x in unused)
        is_same = is_same and _follows(self.model.config, settings)
        found = probes.probe(self, *self._extent)  # which also shows that it runs
        if is_same and "probe" in record.fields:  # the earliest files have none
            saved = record.finite("probe", probes.KEPT_VECTORS, self.width)
            is_same = probes.is_as_saved(found, saved)
        if not is_same:
            version = f"{settings.get('transformers_version')!s:.20}"
            raise ValueError(
                f"its encoder was saved under transformers {version}, and would give other scores "
                f"under {transformers.__version__}; install that release, or train it again"
            )

    def fields(self) -> Fields:
        settings = json.loads(self.model.config.to_json_string(use_diff=False))
        probe = probes.probe(self, *self._extent)
        return self.piecer.fields() | {
            "configuration": json.dumps(_plain(settings)),
            "probe": probe,
        }

    def read(self, batch: Batch) -> Pieces:
        return self.piecer.pieces(batch.words)

    @without_cudnn_attention()
    def forward(self, read: Pieces, pieces: Integers) -> Tensor:
        windows = self.piecer.windows(read, pieces)
        numbers, mask, places = (torch.from_numpy(x).to(self.model.device) for x in windows)
        states = self.model(input_ids=numbers, attention_mask=mask)[0]
        vectors: Tensor = self.dropout(states.flatten(0, 1).index_select(0, places))
        return vectors

    def whole(self, sentences: list[list[str]]) -> list[Integers]:
        """The arguments of `states`."""
        read, offsets = self.piecer.pieces(sentences), offsets_from([len(x) for x in sentences])
        runs = np.column_stack([offsets[:-1], offsets[1:]])
        numbers, mask, firsts = self.piecer.windows(read, runs)
        lasts = (firsts + np.diff(read.offsets) - 1).clip(max=numbers.size - 1)
        return [numbers, mask, np.stack([firsts, lasts])]

    @without_cudnn_attention()
    def states(self, numbers: Tensor, mask: Tensor, ends: Tensor) -> tuple[Tensor, Tensor]:
        """For each word, the last layer and the mean of the upper half, at both its ends."""
        output = self.model(input_ids=numbers, attention_mask=mask, output_hidden_states=True)
        layers = output.hidden_states
        upper = torch.stack([x.detach() for x in layers[len(layers) // 2 :]]).mean(0)
        return output[0].flatten(0, 1)[ends].mean(0), upper.flatten(0, 1)[ends].mean(0)

    def freeze_lowest_third(self) -> None:
        """With all that comes before it, so that no gradient goes there."""
        depth = self.model.config.num_hidden_layers
        stacks = (x for x in self.model.modules() if isinstance(x, nn.ModuleList))
        if (layers := next((x for x in stacks if len(x) == depth), None)) is not None:
            learnt = next(layers[depth // 3].parameters())
            for parameter in takewhile(lambda x: x is not learnt, self.model.parameters()):
                parameter.requires_grad_(False)


@contextmanager
def _quietly() -> Iterator[None]:
    """Loading lists the weights of the old head, which are meant to be left out."""
    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()


def _plain(settings: Any) -> Fields:
    """Without what names a folder, or code to be fetched."""
    if not isinstance(settings, dict):
        raise ValueError("its encoder has no configuration")
    return {
        name: value
        for name, value in settings.items()
        if not name.startswith("_") and not name.endswith(("implementation", "auto_map", "path"))
    }


def _table_of(model: Any) -> nn.Embedding:
    table = model.get_input_embeddings()
    if not isinstance(table, nn.Embedding):
        raise ValueError(f"its pieces are in a {type(table).__name__}, not a plain embedding table")
    return table


def _follows(config: Any, settings: Fields) -> bool:
    """Transformers 4 ignores some settings as 5 names them, and a file may have no probe."""
    saved = settings.get("rope_parameters")
    if saved is None or not transformers.__version__.startswith("4."):
        return True
    if step := getattr(config, "global_attn_every_n_layers", None):
        layers = range(config.num_hidden_layers)
        own = ["sliding_attention" if n % step else "full_attention" for n in layers]
        if settings.get("layer_types", own) != own:
            return False

    def in_force(theta: str) -> Fields:
        own = {"rope_type": "default", "rope_theta": getattr(config, theta, None)}
        share = getattr(config, "partial_rotary_factor", None)
        return own if share is None else own | {"partial_rotary_factor": share}

    by_layer = {"full_attention": "global_rope_theta", "sliding_attention": "local_rope_theta"}
    return saved in (in_force("rope_theta"), {x: in_force(y) for x, y in by_layer.items()})


def _check_is_encoder(settings: Fields) -> None:
    kind = str(settings.get("model_type"))
    if (
        settings.get("is_encoder_decoder")
        or kind not in MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING_NAMES
    ):
        raise ValueError(
            f"to transformers {transformers.__version__}, a model of type {kind!r:.40} is no "
            "encoder of text, as BERT is"
        )
