import contextlib
import copy
import io
import json
import os
import random
import struct
from pathlib import Path

import numpy as np
import pytest
import toy
from numpy.testing import assert_allclose

from chaintag import ModelFileError, Tagger, modelfile

SAVED = Path(__file__).with_name("saved")
SMALL = Tagger.train(toy.parts_of_speech(5), kind="hmm")


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.chaintag")), ids=lambda path: path.stem)
def test_saved_models_give_the_results_they_always_did(path):
    """These files stand for users' models. Add to them, but never replace one."""
    if "bilstm" in path.name:
        pytest.importorskip("torch")
    expected = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    tagger = Tagger.load(path)
    assert tagger.tagset == expected["tagset"]
    assert tagger.predict([expected["words"]]) == [expected["tags"]]
    assert_allclose(tagger.chain([expected["words"]]).emissions, expected["emissions"], atol=2e-3)
    assert_allclose(tagger.marginals(expected["words"]), expected["marginals"], atol=2e-4)
    tokens = [[token.text for token in sentence] for sentence in tagger.annotate(expected["text"])]
    assert tokens == expected["tokens"]


def test_no_damaged_file_loads(write):
    whole, generator = (SAVED / "v1-crf.chaintag").read_bytes(), random.Random(0)
    for trial in range(1000):
        damaged = bytearray(whole)
        place = generator.randrange(64 if trial % 2 else len(whole))
        if trial % 3 == 0:
            del damaged[place:]
        elif trial % 3 == 1:
            damaged[place] ^= 1 << generator.randrange(8)
        else:
            damaged.insert(generator.choice([place, len(whole)]), generator.randrange(256))
        with pytest.raises(ModelFileError, match="broken"):
            Tagger.load(write("broken", bytes(damaged)))


def places_in(fields):
    for name, value in fields.items():
        yield fields, name
        if isinstance(value, dict):
            yield from places_in(value)


def spoilt_forms(value):
    yield from (None, "x", -1, 10**30, [], [1], {})
    if isinstance(value, list) and value:
        yield from (value[1:], value + value[:1], ["plain[+9] " * 9, *value[1:]])
    if isinstance(value, np.ndarray):
        yield from (value[1:], value[None], np.zeros_like(value), value.astype(np.float32) + 1e30)
        yield np.full_like(value, np.nan if value.dtype.kind == "f" else np.iinfo(value.dtype).max)


def test_a_file_with_a_good_checksum_and_bad_contents_never_reaches_a_kernel(kind):
    with (SAVED / f"v1-{kind}.chaintag").open("rb") as file:
        fields = copy.copy(modelfile.unpack(file).fields)
    refused = 0
    for parent, name in list(places_in(fields)):
        original = parent[name]
        for parent[name] in spoilt_forms(original):
            try:
                tagger = Tagger._read(io.BytesIO(modelfile.pack(fields, 0)), "model")
            except ModelFileError:
                refused += 1
            else:
                assert tagger.annotate("Alice can't see the café.")[0][0].tag in tagger.tagset
        parent[name] = original
    assert refused > 100


@pytest.mark.parametrize(
    ("place", "number", "message"), [(12, 2, "upgrade chaintag"), (24, 2**31 + 1, "the limit is")]
)
def test_the_header_alone_can_refuse_a_file(write, place, number, message):
    content = bytearray(SMALL._pack())
    struct.pack_into("<I", content, place, number)
    with pytest.raises(ModelFileError, match=message):
        Tagger.load(write("model", bytes(content)))


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_whole(write, monkeypatch, failure):
    def fail(_):
        raise failure

    path = write("model", "old")
    monkeypatch.setattr(os, "fsync", fail)
    with contextlib.suppress(type(failure)):
        SMALL.save(path)
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_saving_keeps_links_and_permissions(write, tmp_path):
    target = write("model", "old")
    target.chmod(0o600)
    (tmp_path / "link").symlink_to(target)
    SMALL.save(tmp_path / "link")
    assert Tagger.load(target).tagset == SMALL.tagset
    assert target.stat().st_mode & 0o777 == 0o600
