import os
import string
from functools import partial
from pathlib import Path

import forking
import pytest
import toy
from hypothesis import HealthCheck, settings

from chaintag import Tagger
from chaintag.chain import builds
from chaintag.models import KINDS

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    if not os.environ.get("CHAINTAG_DATA"):
        pytest.skip("CHAINTAG_DATA is not set")
    return Path(os.environ["CHAINTAG_DATA"])


@pytest.fixture(params=builds.AVAILABLE)
def every_build(request, monkeypatch):
    monkeypatch.setattr(builds, "MODULES", builds.load(request.param))


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session", params=KINDS)
def kind(request):
    for module in {"bilstm-crf": ["torch"], "transformer": ["transformers"]}.get(request.param, []):
        pytest.importorskip(module)
    return request.param


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A folder with a random BERT, whose pieces are the toy words' letters, words and endings."""
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    words = {word for pairs in (*toy.parts_of_speech(), *toy.entities()) for word, _ in pairs}
    letters = sorted({*"".join(words), *string.ascii_letters})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{x}" for x in (*letters, "ly"))]
    pieces += sorted({word for word in words if not word.endswith("ly")} - {*pieces})
    vocabulary = {piece: n for n, piece in enumerate([*pieces, "[MASK]"])}
    folder = tmp_path_factory.mktemp("encoder")
    (folder / "vocab.txt").write_text("\n".join(vocabulary), "utf-8")
    tokenizer = transformers.BertTokenizerFast(str(folder / "vocab.txt"), do_lower_case=False)
    (folder / "vocab.txt").unlink()
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "max_position_embeddings": 40}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary), num_hidden_layers=1, num_attention_heads=2, **sizes
    )
    torch.manual_seed(0)
    model = transformers.BertModel(config)
    model.get_input_embeddings().weight.data *= 20  # so that a piece outweighs its position
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def train(kind, request):
    small = {"epochs": 8, "learning_rate": 0.01} if kind in ("bilstm-crf", "transformer") else {}
    if kind == "bilstm-crf":
        small["hidden_size"] = 16
    if kind == "transformer":
        small["encoder"] = request.getfixturevalue("tiny_encoder")
    return partial(Tagger.train, kind=kind, **small)


@pytest.fixture(scope="session")
def tagger(train):
    return train(toy.parts_of_speech())


@pytest.fixture(scope="session")
def runner():
    with forking.runner() as runner:
        yield runner


@pytest.fixture
def run(runner, tmp_path):
    """Runs the command in an ASCII locale, and returns its output or else its `errors`."""

    def run(*arguments, stdin="", fails=False, errors=False):
        status, output, said = runner(list(map(str, arguments)), stdin.encode(), str(tmp_path))
        assert bool(status) == fails, said
        assert b"Traceback" not in said
        return (said if fails or errors else output).decode()

    return run
