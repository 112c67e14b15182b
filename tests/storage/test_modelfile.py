import contextlib
import hashlib
import io
import json
import os
import random
import struct
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest
import toy

from chaintag import ModelFileError, Sentence, Tagger, storage
from chaintag.cli.summary import model_summary
from chaintag.storage import migration, modelfile
from chaintag.storage.record import Contents, encode_tree

SAVED = Path(__file__).parent.parent / "saved"
SMALL = Tagger.train(toy.parts_of_speech(5), kind="hmm")
WORDS = ["Alice", "ca", "n't", "see", "the", "café", "."]


def damaged(whole, generator, trial):
    content = bytearray(whole)
    place = generator.randrange(min(64, len(whole)) if trial % 2 else len(whole))
    if trial % 3 == 0:
        del content[place:]
    elif trial % 3 == 1:
        content[place] ^= 1 << generator.randrange(8)
    else:
        content.insert(generator.choice([place, len(whole)]), generator.randrange(256))
    return bytes(content)


@pytest.mark.parametrize("name", ["v1-crf", "v2-crf", "v3-crf", "v4-encoder"])
def test_no_damaged_file_loads(write, name):
    whole, generator = (SAVED / f"{name}.chaintag").read_bytes(), random.Random(0)
    for trial in range(1000):
        with pytest.raises(ModelFileError, match="broken"):
            Tagger.load(write("broken", damaged(whole, generator, trial)))


def is_refused(content):
    """A file that loads must also work."""
    try:
        tagger = Tagger.from_bytes(content)
    except ModelFileError:
        return True
    columns = dict.fromkeys(tagger.describe()["features"], WORDS)
    tagged = next(tagger.tag_corpus([Sentence(WORDS, columns=columns)], confidence=True))
    assert set(tagged.tags) <= set(tagger.tagset)
    assert all(0 <= confidence <= 1 for confidence in tagged.confidences)
    assert tagger.split("Alice can't see the café.")
    if any(model.nesting for model in tagger.models.models):
        assert all(0 <= x.probability <= 1 for x in tagger.extract("We saw the Bank of Oslo."))
        assert tagger.redact("We saw the Bank of Oslo.")
        assert dict(model_summary(tagger.describe()))
    return False


def sealed_v1(text, arrays):
    head = modelfile._START.pack(modelfile.MODEL_SIGNATURE, 1)
    head += struct.pack("<QQ", len(text), len(text) + len(arrays))
    content = head + zlib.compress(text + arrays, 0)
    return content + hashlib.sha256(content).digest()


def sealed_v2(index, blocks):
    head = (
        modelfile._START.pack(modelfile.MODEL_SIGNATURE, 2) + struct.pack("<Q", len(index)) + index
    )
    return head + hashlib.sha256(head).digest() + b"".join(blocks)


def index_of(parts, tokenizer):
    entries = [
        [[len(block), len(block), hashlib.sha256(block).hexdigest()] for block in blocks]
        for blocks in parts
    ]
    index = {"shared": entries.pop(0), "splitter": entries.pop(0) if tokenizer else None}
    return json.dumps(index | {"layers": [[f"layer{n}", x] for n, x in enumerate(entries)]})


def contents_of(name):
    with (SAVED / f"{name}.chaintag").open("rb") as file:
        return storage.read(file)


def fields_of_v1(kind):
    if kind == "transformer":
        pytest.skip("version 1 has no such kind")
    with (SAVED / f"v1-{kind}.chaintag").open("rb") as file:
        return migration.unpack_version1(file, file.read(modelfile._START.size))


def blocks_of(fields):
    text, arrays = encode_tree(fields)
    return [text, *(array.tobytes() for array in arrays)]


def test_bytes_damaged_under_a_good_checksum_in_version_1(kind):
    text, *arrays = blocks_of(fields_of_v1(kind))
    generator, refused = random.Random(0), 0
    assert not is_refused(sealed_v1(text, b"".join(arrays)))
    for trial in range(300):
        blocks = [text, b"".join(arrays)]
        n = generator.randrange(2)
        blocks[n] = damaged(blocks[n], generator, generator.choice([trial, 4]))
        refused += is_refused(sealed_v1(*blocks))
    assert 50 < refused < 300


def test_bytes_damaged_under_a_good_checksum_in_version_2(kind):
    shared, tokenizer, layers, _ = contents_of(f"v2-{kind}")
    whole = [blocks_of(x) for x in (shared, tokenizer, *layers.values()) if x is not None]
    generator, refused = random.Random(0), 0
    for trial in range(600):
        parts = [list(blocks) for blocks in whole]
        blocks = generator.choice(parts)
        n = generator.choice([0, generator.randrange(len(blocks))])
        if trial % 5 and blocks[n]:
            blocks[n] = damaged(blocks[n], generator, generator.choice([trial, 4]))
        index = index_of(parts, tokenizer).encode()
        if not trial % 5:
            index = damaged(index, generator, generator.randrange(6))
        refused += is_refused(sealed_v2(index, [x for blocks in parts for x in blocks]))
    assert 100 < refused < 600


def places_in(fields):
    for name, value in fields.items():
        yield fields, name
        if isinstance(value, dict):
            yield from places_in(value)
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield from places_in(value[0])


def spoilt_forms(value):
    yield from (None, "x", -1, 10**30, 0.0, 1e-30, [], [1], [["x"]], {})
    if isinstance(value, list) and value:
        yield from (value[1:], value + value[:1], ["plain[+9] " * 9, *value[1:]])
    if isinstance(value, np.ndarray):
        yield from (value[1:], value[None], np.zeros_like(value), value.astype(np.float32) + 1e30)
        yield np.full_like(value, np.nan if value.dtype.kind == "f" else np.iinfo(value.dtype).max)


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_with_a_good_checksum_and_bad_values_never_reaches_a_kernel(kind, version):
    check_bad_values(kind, version)


def test_nor_do_bad_settings_for_raw_text():
    shared, tokenizer, layers, _ = contents_of("v3-hmm")
    for name, kind in (("sentences", bool), ("parted_marks", str)):
        for value in (*spoilt_forms(shared[name]), True, "\ud800 \n]^"):
            storage.write(file := io.BytesIO(), Contents(shared | {name: value}, tokenizer, layers))
            assert is_refused(file.getvalue()) != isinstance(value, kind | None)


def test_nor_do_bad_gazetteers_or_word_clusters():
    check_bad_values("knowledge", 2)


def test_nor_do_bad_inner_spans_or_provenance():
    contents = contents_of("v4-nested")
    assert (
        n_refused(contents, contents.layers["ner"]["nesting"], contents.shared["provenance"]) > 300
    )


def n_refused(contents, *parts):
    """Of the files in which one value of those parts is spoilt."""
    refused = 0
    for parent, name in [place for part in parts for place in places_in(part)]:
        original = parent[name]
        for value in spoilt_forms(original):
            parent[name] = value
            storage.write(file := io.BytesIO(), contents, compression=0)
            refused += is_refused(file.getvalue())
        parent[name] = original
    return refused


def test_nor_does_a_bad_encoder_or_bad_weights_for_one():
    contents = contents_of("v4-encoder")
    assert n_refused(contents, contents.encoder, contents.layers["tag"]["model"]["dense"]) > 100
    storage.write(file := io.BytesIO(), contents._replace(encoder=None))
    assert is_refused(file.getvalue())


def test_nor_do_bad_rules():
    contents = contents_of("v4-rules")
    assert n_refused(contents, contents.layers["tag"]["rules"]) > 50


def check_bad_values(kind, version):
    fields = fields_of_v1(kind) if version == 1 else contents_of(f"v2-{kind}")._asdict()
    if version == 2:
        fields["layers"] = dict([fields["layers"].popitem()])

    def content():
        if version == 1:
            text, *arrays = blocks_of(fields)
            return sealed_v1(text, b"".join(arrays))
        parts = [fields["shared"], fields["tokenizer"], *fields["layers"].values()]
        parts = [blocks_of(part) for part in parts if part is not None]
        index = index_of(parts, fields["tokenizer"] is not None).encode()
        return sealed_v2(index, [block for blocks in parts for block in blocks])

    refused = 0
    for parent, name in list(places_in(fields)):
        original = parent[name]
        is_a_part = version == 2 and (parent is fields or parent is fields["layers"])
        for value in () if is_a_part else spoilt_forms(original):
            parent[name] = value
            refused += is_refused(content())
        parent[name] = original
    assert refused > 100 and not is_refused(content())


def test_the_header_alone_can_refuse_a_file():
    newer = bytearray(SMALL.to_bytes())
    newer[12] = modelfile.VERSION + 1
    huge_v1 = modelfile._START.pack(modelfile.MODEL_SIGNATURE, 1) + struct.pack("<QQ", 0, 2**31 + 1)
    index = json.dumps({"shared": [[1, 2**31 + 1, ""]], "layers": [["a", []]]}).encode()
    for content, message in [
        (newer, "upgrade chaintag"),
        (huge_v1, "the limit is"),
        (sealed_v2(index, [b"x"]), "the limit is"),
    ]:
        with pytest.raises(ModelFileError, match=message):
            Tagger.from_bytes(bytes(content))


class Watched(io.BytesIO):
    """Counts the bytes that are read."""

    n_read = 0

    def readinto(self, memory):
        self.n_read += len(memory)
        return super().readinto(memory)


def test_a_layer_that_is_not_asked_for_is_not_read():
    noise = np.random.default_rng(0).integers(0, 256, 100_000, np.uint8)
    file = Watched()
    storage.write(file, Contents({}, None, {"large": {"x": noise}, "small": {"x": noise[:9]}}))
    file.seek(0)
    assert storage.read(file, ["SMALL"]).layers["small"]["x"].tolist() == noise[:9].tolist()
    assert 9 < file.n_read < 200


def test_a_big_array_is_never_copied_and_has_no_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(modelfile, "MAX_UNPACKED_BYTES", 2**20)
    big = np.arange(2**23, dtype=np.float32)
    parts = {f"part{n}": np.zeros(2**17, np.float32) for n in range(5)}  # which compress well
    tracemalloc.start()
    try:
        with (tmp_path / "model").open("wb") as file:
            storage.write(file, Contents(parts, None, {"layer": {"big": big}}))
        assert tracemalloc.get_traced_memory()[1] < big.nbytes / 8
        with (tmp_path / "model").open("rb") as file:
            found = storage.Record(storage.read(file).layers["layer"]).finite("big", len(big))
        assert tracemalloc.get_traced_memory()[1] < 1.25 * big.nbytes
    finally:
        tracemalloc.stop()
    assert np.array_equal(found, big)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs pipes with names")
def test_a_model_loads_from_a_pipe():
    reader, writer = os.pipe()
    os.write(writer, SMALL.to_bytes())
    os.close(writer)
    assert Tagger.load(f"/dev/fd/{reader}").tagset == SMALL.tagset
    os.close(reader)


def test_the_temperature_is_kept_apart_from_the_weights(tagger):
    contents = storage.read(io.BytesIO(tagger.to_bytes()))
    contents.layers["tag"]["temperature"] *= 2
    file = io.BytesIO()
    storage.write(file, contents)
    before, after = (x.chain([WORDS]) for x in (tagger, Tagger.from_bytes(file.getvalue())))
    np.testing.assert_allclose(2 * after.emissions, before.emissions, atol=1e-4)
    np.testing.assert_allclose(2 * after.transitions, before.transitions, atol=1e-5)


def test_a_file_keeps_the_counts_of_its_corpus(train):
    tagger = Tagger.from_bytes(
        train([[("a", "X"), ("b", "Y"), ("a", None), ("a", "X")]]).to_bytes()
    )
    contents = storage.read(io.BytesIO(tagger.to_bytes()))
    word_tags, moves = (
        {name: array.tolist() for name, array in table.items()}
        for table in contents.layers["tag"]["counts"].values()
    )
    assert contents.shared["words"] == ["a", "b"]
    assert word_tags == {"keys": [0, 1], "counts": [1, 1], "tags": [0, 1], "values": [2, 1]}
    assert moves == {"keys": [0, 2], "counts": [2, 1], "tags": [1, 2, 0], "values": [1, 1, 1]}


OLD_MODEL = Tagger.train([[("old", "X")]], kind="hmm").to_bytes()


def test_saving_refuses_to_replace_a_corpus(write):
    path = write("corpus", "Ada B-PER\n")
    with pytest.raises(FileExistsError, match="no model"):
        SMALL.save(path)
    assert path.read_text() == "Ada B-PER\n"


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_whole(write, monkeypatch, failure):
    def fail(_):
        raise failure

    path = write("model", OLD_MODEL)
    monkeypatch.setattr(os, "fsync", fail)
    with contextlib.suppress(type(failure)):
        SMALL.save(path)
    assert path.read_bytes() == OLD_MODEL
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_saving_keeps_links_and_permissions(write, tmp_path):
    target = write("model", OLD_MODEL)
    target.chmod(0o600)
    (tmp_path / "link").symlink_to(target)
    SMALL.save(tmp_path / "link")
    assert Tagger.load(target).tagset == SMALL.tagset
    assert target.stat().st_mode & 0o777 == 0o600
