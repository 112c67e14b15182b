"""What is particular to the transformer. The contract tests cover the rest."""

import io
import json
import shutil
from contextlib import nullcontext

import numpy as np
import pytest
import toy
from numpy.testing import assert_array_equal

from chaintag import ModelFileError, Tagger, storage
from chaintag._support.arrays import offsets_from

torch, transformers = map(pytest.importorskip, ("torch", "transformers"))

from chaintag.models.neural.transformer.encoder import Transformer  # noqa: E402

WORDS = ["We", "[SEP]", "", "\u200b", "x" * 500, "slowly", "."]


def trained(encoder, **options):
    corpus = toy.parts_of_speech(3)
    return Tagger.train(corpus, kind="transformer", encoder=encoder, epochs=1, **options)


def test_every_word_is_read_at_its_first_piece_with_context_on_both_sides(tiny_encoder):
    piecer, sentences = Transformer.pretrained(tiny_encoder).piecer, [WORDS * 30, WORDS[:2]]
    pieces, offsets = piecer.pieces(sentences), offsets_from(list(map(len, sentences)))
    assert np.diff(pieces.offsets).min() == 1 and piecer.after[0] not in pieces.numbers
    numbers, mask, places = piecer.windows(pieces, np.column_stack([offsets[:-1], offsets[1:]]))
    assert_array_equal(numbers.ravel()[places], pieces.numbers[pieces.offsets[:-1]])
    columns = places[10:-12] % numbers.shape[1]
    assert numbers.shape[1] <= 40 and 9 <= columns.min() <= columns.max() <= 29
    assert_array_equal(numbers[np.arange(len(mask)), mask.sum(axis=1) - 1], piecer.after[0])


def random_encoder(tiny_encoder, tmp_path, architecture, **settings):
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    sizes = json.loads((folder / "config.json").read_text())
    names = ("vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads")
    numbers = dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id"), 0)
    settings = {x: sizes[x] for x in names} | numbers | settings
    config = transformers.AutoConfig.for_model(architecture, max_position_embeddings=40, **settings)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def rewritten(tagger, settings, *, has_probe=True, weights=None):
    """Its file with other settings, as if another release had read them otherwise."""
    contents = storage.read(io.BytesIO(tagger.to_bytes()))
    encoder = contents.shared["encoder"]
    encoder["configuration"] = json.dumps(json.loads(encoder["configuration"]) | settings)
    contents.shared["weights"] |= weights or {}
    if not has_probe:
        del encoder["probe"]
    storage.write(file := io.BytesIO(), contents)
    return file.getvalue()


@pytest.mark.parametrize("architecture", ["roberta", "distilbert", "deberta-v2", "modernbert"])
def test_one_file_holds_any_encoder(tiny_encoder, tmp_path, architecture):
    folder = random_encoder(tiny_encoder, tmp_path, architecture)
    tagger = trained(folder)
    shutil.rmtree(folder)
    assert str(tmp_path) not in str(storage.read(io.BytesIO(tagger.to_bytes())).shared["encoder"])
    loaded = Tagger.from_bytes(tagger.to_bytes())
    assert_array_equal(loaded.marginals(WORDS * 9), tagger.marginals(WORDS * 9))


@pytest.mark.parametrize(
    "change",
    [{"model_type": "timm_backbone"}, {"hidden_size": 2**20}, {"num_hidden_layers": 10**9}],
)
def test_a_configuration_that_does_not_fit_is_refused(tiny_encoder, change):
    content = rewritten(trained(tiny_encoder), change)
    with pytest.raises(ModelFileError):
        Tagger.from_bytes(content)


@pytest.mark.parametrize(
    ("architecture", "cause"),
    [
        ("fnet", "depends on padding|attention_mask"),
        ("convbert", "depends on padding"),
        ("ibert", "not a plain embedding table"),
        ("xmod", "does not run on text alone"),
    ],
)
def test_an_encoder_that_cannot_tag_soundly_is_refused(tiny_encoder, tmp_path, architecture, cause):
    with pytest.raises(ValueError, match=f"cannot be used: .*({cause})"):
        trained(random_encoder(tiny_encoder, tmp_path, architecture))


def test_an_encoder_that_would_give_other_scores_is_refused(tiny_encoder):
    tagger = trained(tiny_encoder)
    with pytest.raises(ModelFileError, match=r"saved under transformers 9\.0.*other scores"):
        Tagger.from_bytes(rewritten(tagger, {"hidden_act": "tanh", "transformers_version": "9.0"}))
    unused = {"model.distance_embedding.weight": np.ones(3, np.float16)}
    with pytest.raises(ModelFileError, match="other scores"):
        Tagger.from_bytes(rewritten(tagger, {}, has_probe=False, weights=unused))


def test_neither_a_new_setting_nor_the_callers_precision_is_a_cause_to_refuse(tiny_encoder):
    content = rewritten(tagger := trained(tiny_encoder), {"a_later_setting": 1})
    with torch.autocast("cpu", torch.bfloat16):
        loaded = Tagger.from_bytes(content)
    assert_array_equal(loaded.marginals(WORDS), tagger.marginals(WORDS))


def rope(full, sliding):
    thetas = {"full_attention": full, "sliding_attention": sliding}
    return {x: {"rope_type": "default", "rope_theta": theta} for x, theta in thetas.items()}


@pytest.mark.parametrize(
    ("settings", "is_followed"),
    [
        ({"rope_parameters": rope(160_000.0, 10_000.0)}, True),
        ({"rope_parameters": rope(160_000.0, 160_000.0)}, False),
        (
            {"rope_parameters": rope(160_000.0, 10_000.0), "layer_types": ["full_attention"] * 2},
            False,
        ),
    ],
)
def test_transformers_4_takes_a_file_without_a_probe_only_if_it_rotates_alike(
    tiny_encoder, tmp_path, settings, is_followed
):
    if not transformers.__version__.startswith("4."):
        pytest.skip("later releases read these settings")
    tagger = trained(random_encoder(tiny_encoder, tmp_path, "modernbert", num_hidden_layers=2))
    with nullcontext() if is_followed else pytest.raises(ModelFileError, match="other scores"):
        Tagger.from_bytes(rewritten(tagger, settings, has_probe=False))


def test_a_missing_encoder_is_named(tmp_path):
    with pytest.raises(ValueError, match="needs `encoder=`"):
        trained(None)
    with pytest.raises(ValueError, match="cannot be used"):
        trained(tmp_path)


def test_a_folder_without_its_tokenizer_or_with_cut_weights_is_refused(tiny_encoder, tmp_path):
    bare = shutil.copytree(
        tiny_encoder, tmp_path / "bare", ignore=shutil.ignore_patterns("tok*", "voc*")
    )
    cut = shutil.copytree(tiny_encoder, tmp_path / "cut")
    (cut / "model.safetensors").write_bytes((cut / "model.safetensors").read_bytes()[:999])
    for folder in (bare, cut):
        with pytest.raises(ValueError, match="cannot be used"):
            trained(folder)
