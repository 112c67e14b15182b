"""What can be checked of other devices on a CPU."""

import re
from importlib.resources import files

import pytest
import toy

from chaintag import Tagger

torch = pytest.importorskip("torch")

from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402

from chaintag.torch import CRF, operators  # noqa: E402

# The CPU's forms of operations that have others on MPS.
CHOSEN_BY_DEVICE = ("mkldnn_rnn_layer", "_scaled_dot_product_flash_attention_for_cpu")


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        if function.namespace == "aten":
            self.names.add(function.name().removeprefix("aten::"))
        return function(*args, **(kwargs or {}))


def lacking_on_mps(names):
    """By the table from which PyTorch makes its dispatcher."""
    table = (files("torchgen") / "packaged/ATen/native/native_functions.yaml").read_text("utf-8")
    entries = {x.partition("(")[0]: x for x in table.split("\n- func: ")[1:]}

    def has_kernel(name):
        entry = entries[name]
        if re.search(
            r"^    [\w, ]*\b(MPS|Composite(Ex|Im)plicitAutograd\w*)\b[\w, ]*:", entry, re.M
        ):
            return True
        delegate = re.search(r"structured_delegate: (\S+)", entry)
        return has_kernel(delegate[1]) if delegate else "\n  dispatch:" not in entry

    return {x for x in names if not x.startswith(CHOSEN_BY_DEVICE) and not has_kernel(x)}


def test_the_table_shows_what_mps_lacks():
    assert lacking_on_mps({"cudnn_convolution", "add.Tensor"}) == {"cudnn_convolution"}


@pytest.mark.parametrize("name", ["bilstm-crf", "transformer"])
def test_mps_has_every_operation_of_training(name, request, monkeypatch):
    from chaintag.models.neural import devices, trainer

    options = {"hidden_size": 4}
    if name == "transformer":
        options = {"encoder": request.getfixturevalue("tiny_encoder")}
    as_on_mps = devices.has_batched_updates(torch.device("mps"))
    monkeypatch.setattr(trainer, "has_batched_updates", lambda device: as_on_mps)
    recorder, run = Recorder(), trainer._Trainer.run

    def recorded(*arguments):
        with recorder:
            return run(*arguments)

    monkeypatch.setattr(trainer._Trainer, "run", recorded)
    Tagger.train(toy.entities(3), kind=name, epochs=1, **options)
    assert "addmm" in recorder.names and lacking_on_mps(recorder.names) == set()
    assert not [x for x in recorder.names if x.startswith(("_foreach", "_fused"))]


def test_mps_has_every_operation_of_the_layer():
    layer, emissions = CRF(3, tagset=["O", "B-X", "I-X"]), torch.randn(4, 2, 3, requires_grad=True)
    tags = torch.zeros(4, 2, dtype=torch.int64)
    with Recorder() as recorder:
        layer.loss(emissions, tags, tags == 0, "token_mean").backward()
        layer.marginals(emissions), layer.decode_padded(emissions), layer.sample(emissions)
    assert recorder.names and lacking_on_mps(recorder.names) == set()


@pytest.mark.skipif(not hasattr(torch.Tag, "cudagraph_unsafe"), reason="PyTorch has no such tag")
def test_the_operators_stay_out_of_cuda_graphs():
    names = [x for x, y in vars(operators).items() if isinstance(y, type(operators.viterbi))]
    assert len(names) >= 4
    for name in set(names) - {"_"}:
        assert torch.Tag.cudagraph_unsafe in getattr(torch.ops.chaintag, name).default.tags


@pytest.mark.skipif(not torch.backends.mps.is_available(), reason="needs Apple's GPU")
def test_training_on_mps():
    tagger = Tagger.train(toy.entities(), kind="bilstm-crf", device="mps", epochs=8)
    assert tagger.evaluate(toy.entities(30, seed=1)).f1 > 0.9


def test_mps_has_every_operation_of_pretraining(tiny_encoder, monkeypatch):
    from chaintag.training.pretrain import descent, distillation, teacher

    recorder = Recorder()

    def recorded(*arguments):
        with recorder:
            descent.descend(*arguments)

    monkeypatch.setattr(descent, "has_batched_updates", lambda device: False)
    for module in (distillation, teacher):
        monkeypatch.setattr(module, "descend", recorded)
    Tagger.pretrain(toy.entities(1), teacher=tiny_encoder, width=32, epochs=1)
    assert "hardswish" in recorder.names and lacking_on_mps(recorder.names) == set()
