import inspect
import itertools

import pytest
import toy

from chaintag import Tagger

torch = pytest.importorskip("torch")

from chaintag.torch import CRF, operators  # noqa: E402

assert_close = torch.testing.assert_close
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
HOLES = torch.tensor([[0, 0, 1, 1, 1], [1, 0, 1, 0, 1], [0, 0, 0, 0, 0], [1, 1, 1, 1, 1]])


def problem(n_tags=4, dtype=torch.float64, **options):
    torch.manual_seed(0)
    layer = CRF(n_tags, batch_first=True, **options).to(dtype)
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter)
    emissions = torch.randn(4, 5, n_tags, dtype=dtype, requires_grad=True)
    return layer, emissions, torch.randint(n_tags, (4, 5))


def with_gradients(value, layer, emissions):
    weights = torch.linspace(1, 2, value.numel()).reshape(value.shape).to(value)
    return value, torch.autograd.grad(value, [emissions, *layer.parameters()], weights)


@pytest.mark.parametrize("reduction", ["none", "sum", "mean", "token_mean"])
@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize("masked", [False, True])
def test_agreement_with_pytorch_crf(reduction, batch_first, masked):
    theirs = pytest.importorskip("torchcrf").CRF(4, batch_first).double()
    ours = CRF(4, batch_first).double()
    ours.load_state_dict(theirs.state_dict())
    _, emissions, tags = problem()
    mask = torch.arange(5) < torch.tensor([[5], [1], [3], [4]])
    inputs = [x if batch_first else x.transpose(0, 1) for x in (emissions, tags, mask)][
        : 2 + masked
    ]
    results = [
        with_gradients(x(*inputs, reduction=reduction), x, emissions) for x in (ours, theirs)
    ]
    assert_close(*results)
    assert ours.decode(*inputs[::2]) == theirs.decode(*inputs[::2])
    assert_close(ours.loss(*inputs, reduction=reduction), -results[0][0])


@pytest.mark.parametrize("as_tags", [False, True])
def test_a_mask_closes_up_the_kept_positions(as_tags):
    layer, emissions, tags = problem()
    kept = HOLES.bool()
    rows = [(emissions[b, kept[b]][None], tags[b, kept[b]][None]) for b in range(4)]
    expected = with_gradients(torch.stack([layer(*row) for row in rows]), layer, emissions)
    spoilt = emissions.masked_fill(~kept[..., None], torch.nan)
    targets = [tags.masked_fill(~kept, -100)] if as_tags else [tags.masked_fill(~kept, 99), HOLES]
    assert_close(layer(spoilt, *targets, reduction="token_mean"), expected[0].sum() / 11)
    assert_close(
        with_gradients(layer(spoilt, *targets, reduction="none"), layer, emissions), expected
    )
    best = layer.decode(spoilt, HOLES)
    assert best == [layer.decode(row)[0] for row, _ in rows] and best[2] == []
    assert [row[row >= 0].tolist() for row in layer.decode_padded(spoilt, HOLES)] == best
    assert [paths[0][0] for paths in layer.nbest(spoilt, 2, HOLES)] == best
    assert_close(layer.marginals(spoilt, HOLES).sum(2), HOLES.double())
    assert torch.equal(layer.sample(spoilt, 3, HOLES) >= 0, kept.expand(3, 4, 5))


def test_partial_labels_sum_over_what_is_allowed():
    layer, emissions, tags = problem()
    allowed = torch.nn.functional.one_hot(tags, 4).bool()
    allowed[:, 2] = True
    each = [
        layer(emissions, tags.index_fill(1, torch.tensor(2), k), reduction="none") for k in range(4)
    ]
    expected = with_gradients(torch.stack(each).logsumexp(0), layer, emissions)
    assert_close(
        with_gradients(layer(emissions, allowed, reduction="none"), layer, emissions), expected
    )


@pytest.mark.parametrize(
    ("scheme", "prefixes"), [("IOB2", "BI"), ("IOBES", "BIES"), ("BILOU", "BILU")]
)
def test_a_scheme_rules_the_loss_and_the_decoder(scheme, prefixes):
    names = ["O", *(f"{prefix}-{label}" for label in "XY" for prefix in prefixes)]
    layer, emissions, _ = problem(len(names), tagset=names)
    assert layer.scheme == scheme and layer.state_dict().keys() == CRF(2).state_dict().keys()
    paths = torch.tensor(list(itertools.product(range(len(names)), repeat=3)))
    p = layer(emissions[:1, :3].expand(len(paths), -1, -1), paths, reduction="none").exp()
    assert p.sum().item() == pytest.approx(1)
    assert (p > 0).tolist() == [toy.is_legal([names[k] for k in path], scheme) for path in paths]
    assert all(
        toy.is_legal([names[k] for k in path], scheme) for path in layer.decode(emissions * 9)
    )


def test_gradients_stay_finite_when_a_tag_is_unreachable():
    layer, emissions, tags = problem()
    with torch.no_grad():
        layer.transitions[:, 3] = layer.start_transitions[3] = -torch.inf
    value, gradients = with_gradients(layer(emissions, tags % 3), layer, emissions)
    assert all(x.isfinite().all() for x in (value, *gradients))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_and_autocast(dtype):
    layer, emissions, tags = problem(dtype=torch.float32)
    half = emissions.detach().to(dtype).requires_grad_()
    expected = layer(half.float(), tags)
    with torch.autocast("cpu", dtype):
        value, gradients = with_gradients(layer(half, tags), layer, half)
    assert value == expected and gradients[0].dtype == dtype
    assert_close(layer.to(dtype)(half, tags), expected, rtol=0.02, atol=0)


@pytest.mark.parametrize("kind", ["operator", "rows", "sum", "partial", "normalizer"])
def test_first_and_second_derivatives(kind):
    layer, emissions, tags = problem(3)
    labels = {"partial": tags[..., None] >= torch.arange(3), "normalizer": None}.get(kind, tags)

    def function(*scores):
        if kind == "operator":
            return operators.log_likelihood(*scores, labels, HOLES, True, False)
        factor = -0.25 if kind == "sum" else None
        return operators.EagerLogLikelihood.apply((labels, HOLES, True, factor), *scores)

    inputs = emissions, *layer.moves()
    assert torch.autograd.gradcheck(function, inputs, fast_mode=True)
    assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)
    both = (
        torch.autograd.grad(function(*inputs).sum(), inputs, create_graph=x) for x in (True, False)
    )
    assert_close(*both)


@pytest.mark.usefixtures("every_build")
@pytest.mark.parametrize("batch_first", [True, False])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("shape", [(40, 6), (3, 1), (0, 4), (4, 0)])
@pytest.mark.parametrize("kept", [1, 0.8, 0])
def test_one_compiled_call_agrees_with_the_chain(batch_first, dtype, shape, kept, monkeypatch):
    torch.manual_seed(0)
    layer = CRF(5, batch_first, tagset=["O", "B-X", "I-X", "B-Y", "I-Y"]).to(dtype)
    emissions = torch.randn(*shape, 10, dtype=dtype)[..., ::2]
    tags, mask = torch.tensor([0, 1, 3]).int()[torch.randint(3, shape)], torch.rand(shape) < kept
    tags[torch.rand(shape) > kept] = -100
    emissions[~mask] = torch.nan
    inputs = [x if batch_first else x.transpose(0, 1) for x in (emissions, tags, 256 * mask)]
    inputs[0].requires_grad_()
    expected = with_gradients(-3 * layer(*inputs, reduction="none").sum(), layer, inputs[0])
    monkeypatch.delattr("chaintag.torch.padded.PaddedBatch")
    assert_close(with_gradients(-3 * layer(*inputs), layer, inputs[0]), expected, rtol=0, atol=1e-4)


def test_a_summed_loss_can_go_backward_twice():
    layer, emissions, tags = problem()
    loss = layer.loss(emissions, tags)
    once, again = (torch.autograd.grad(2 * loss, emissions, retain_graph=True) for _ in range(2))
    assert_close(once, again, rtol=0, atol=0)


def test_hessians_and_functional_transforms_agree_with_pytorch_crf():
    layer, emissions, tags = problem()
    theirs = pytest.importorskip("torchcrf").CRF(4, True).double()
    theirs.load_state_dict(layer.state_dict())
    for transform in (
        lambda f: torch.autograd.functional.hessian(f, emissions[:1].detach()),
        lambda f: torch.func.grad(f)(emissions[:1]),
        lambda f: torch.func.hessian(f)(emissions[:1]),
    ):
        assert_close(*(transform(lambda x, crf=crf: crf(x, tags[:1])) for crf in (layer, theirs)))
    rows = torch.func.vmap(lambda x, y: layer(x[None], y[None]))(emissions, tags)
    assert_close(rows, layer(emissions, tags, reduction="none"))


def test_pytorch_crfs_private_methods_can_be_called_and_overridden():
    def subclass_of(base):
        class Own(base):
            def _compute_score(self, emissions, tags, mask):
                return 2 * super()._compute_score(emissions, tags, mask)

            def _compute_normalizer(self, emissions, mask):
                return super()._compute_normalizer(emissions / 3, mask)

            def _viterbi_decode(self, emissions, mask):
                return super()._viterbi_decode(-emissions, mask)

        own = Own(4, batch_first=True).double()
        own.load_state_dict(layer.state_dict())
        return own

    layer, emissions, tags = problem()
    mask = torch.arange(5) < torch.tensor([[5], [1], [3], [4]])
    ours, theirs = map(subclass_of, (CRF, pytest.importorskip("torchcrf").CRF))
    assert_close(*(with_gradients(x(emissions, tags, mask), x, emissions) for x in (ours, theirs)))
    assert ours.decode(emissions, mask) == theirs.decode(emissions, mask)
    with pytest.raises(NotImplementedError, match="would ignore"):
        ours.marginals(emissions)


@pytest.mark.filterwarnings("ignore")
def test_a_trace_holds_no_constant_result():
    layer, emissions, _ = problem()
    layer.requires_grad_(False)
    first, other = emissions.detach(), torch.randn(2, 7, 4, dtype=torch.float64)
    for method in (
        layer.marginals,
        layer.decode_padded,
        lambda x: layer(x, x.argmax(2), reduction="none"),
    ):
        assert_close(torch.jit.trace(lambda x, f=method: f(x), first)(other), method(other))
    with pytest.raises(RuntimeError, match="constant"):
        torch.jit.trace(lambda x: torch.tensor(layer.decode(x)), first)


def test_from_pretrained_fills_the_layer_and_keeps_what_was_saved(
    tiny_encoder, tmp_path, monkeypatch
):
    transformers = pytest.importorskip("transformers")

    class WithCrf(transformers.BertPreTrainedModel):
        def __init__(self, config):
            super().__init__(config)
            self.bert, self.crf = transformers.BertModel(config), CRF(5)
            self.post_init()

    monkeypatch.setattr(torch, "empty_like", lambda x, **options: torch.full_like(x, 7, **options))
    model = WithCrf.from_pretrained(tiny_encoder)
    assert all(0 < x.abs().max() <= 0.1 for x in model.crf.parameters())
    model.crf.transitions.data += 3
    model.save_pretrained(tmp_path)
    saved = model.crf.state_dict()
    for options in ({}, {"ignore_mismatched_sizes": True}):
        assert_close(WithCrf.from_pretrained(tmp_path, **options).crf.state_dict(), saved)

    lacking = {x: y for x, y in model.state_dict().items() if x != "crf.end_transitions"}
    model.save_pretrained(tmp_path, state_dict=lacking)
    layer = WithCrf.from_pretrained(tmp_path).crf
    assert_close(layer.transitions, saved["transitions"])
    assert 0 < layer.end_transitions.abs().max() <= 0.1

    with torch.device("meta"):
        model.crf = CRF(5)
    model.crf.load_state_dict({x: y.clone() for x, y in saved.items()}, assign=True)
    model.initialize_weights()
    assert_close(model.crf.state_dict(), saved)


@pytest.mark.parametrize("value", [torch.inf, -torch.inf, torch.nan])
def test_an_overflow_in_half_precision_makes_the_scaler_skip(value):
    layer, emissions, tags = problem(dtype=torch.float32)
    half, before = emissions.detach().half(), layer.transitions.clone()
    half[1, 2] = value
    scaler, optimiser = torch.amp.GradScaler("cpu"), torch.optim.SGD(layer.parameters(), 1.0)
    loss = layer.loss(half, tags)
    scaler.scale(loss).backward()
    scaler.step(optimiser)
    assert not loss.isfinite() and torch.equal(layer.transitions, before)


def test_a_loss_is_never_negative():
    layer, emissions, tags = problem(dtype=torch.float32)
    for size in (20, 30, 100):
        sure = emissions + size * torch.nn.functional.one_hot(tags, 4)
        assert layer.loss(sure, tags) >= 0 and layer.loss(sure, tags, reduction="none").min() >= 0


@pytest.mark.parametrize(("mask", "batch_first"), [(None, False), (HOLES, True)])
def test_opcheck(mask, batch_first):
    layer, emissions, tags = problem(dtype=torch.float32)
    scores = [x.detach() for x in (emissions, *layer.moves())]
    upstream = torch.ones(4 if batch_first else 5)
    for operator, arguments in [
        (operators.log_likelihood, (emissions, *layer.moves(), tags, mask, batch_first, False)),
        (operators.marginals, (scores, mask, batch_first)),
        (operators.log_likelihood_backward, (upstream, scores, tags, mask, batch_first)),
        (operators.viterbi, (scores, mask, batch_first, -1)),
    ]:
        assert set(torch.library.opcheck(operator, arguments).values()) == {"SUCCESS"}


def test_compiling_needs_no_graph_break():
    layer, emissions, _ = problem(3, tagset=["O", "B-X", "I-X"])

    def both(scores):
        best = layer.decode_padded(scores, HOLES)
        return layer.loss(scores * 2, best, reduction="token_mean")

    compiled = torch.compile(both, fullgraph=True, backend="aot_eager")
    assert_close(*(with_gradients(x(emissions), layer, emissions) for x in (compiled, both)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda layer, e, t: CRF(0), "num_tags"),
        (lambda layer, e, t: CRF(2, tagset=["NOUN", "VERB"]), "span prefix"),
        (lambda layer, e, t: CRF(2, tagset=["B-X", "I-X"], scheme="BILOU"), "not BILOU"),
        (lambda layer, e, t: layer(e[0], t), "dimension of 3"),
        (lambda layer, e, t: layer(e[..., :3], t), "last dimension"),
        (lambda layer, e, t: layer(e, t.T), "emissions and tags must match"),
        (lambda layer, e, t: layer(e, t + 4), "tags run from 0 to 3"),
        (lambda layer, e, t: layer(e, t - 9 * HOLES, HOLES), r"tags\[0, 2\] is -"),
        (
            lambda layer, e, t: layer.decode(e / (1 - HOLES[..., None]), HOLES),
            r"emissions\[0, 2, \d\]",
        ),
        (lambda layer, e, t: layer(e, t, HOLES.float()), "integers or booleans"),
        (lambda layer, e, t: layer(e * torch.nan, t), "NaN"),
        (lambda layer, e, t: layer(e, t, reduction="max"), "invalid reduction"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(*problem())


@needs_gpu
def test_results_come_back_to_the_gpu():
    layer, emissions, tags = problem(dtype=torch.float32)
    expected = with_gradients(layer(emissions, tags, HOLES, "token_mean"), layer, emissions)
    layer, emissions, tags, mask = (x.cuda() for x in (layer, emissions, tags, HOLES))
    for function in (layer, torch.compile(layer, fullgraph=True)):
        found = with_gradients(function(emissions, tags, mask, "token_mean"), layer, emissions)
        assert_close(found, expected, check_device=False)
        assert all(x.is_cuda for x in (found[0], *found[1]))
    assert layer.decode_padded(emissions, mask).is_cuda and layer.marginals(emissions).is_cuda


@needs_gpu
def test_training_on_a_gpu():
    tagger = Tagger.train(toy.entities(), kind="bilstm-crf", device="cuda", epochs=8)
    assert tagger.evaluate(toy.entities(30, seed=1)).f1 > 0.9


def test_reading_attributes_fills_nothing():
    with torch.device("meta"):
        layer = CRF(3)
    for parameter in layer.to_empty(device="cpu").parameters():
        torch.nn.init.constant_(parameter, 5)
    inspect.getmembers(layer)
    assert (layer.transitions == 5).all()


def test_overrides_get_rows_closed_up_and_sum_in_float32():
    class Own(CRF):
        def _compute_score(self, emissions, tags, mask):
            assert (mask[:-1] >= mask[1:]).all()
            return super()._compute_score(emissions, tags, mask)

    layer, emissions, tags = problem()
    own, tags = Own(4, batch_first=True).double(), tags.masked_fill(HOLES == 0, -100)
    own.load_state_dict(layer.state_dict())
    assert_close(own(emissions, tags, None, "none"), layer(emissions, tags, None, "none"))
    tags = torch.randint(4, (1, 200))
    emissions = 12 * torch.nn.functional.one_hot(tags, 4).bfloat16()
    assert_close(
        own.bfloat16()(emissions, tags), layer.bfloat16()(emissions, tags), atol=1e-3, rtol=0
    )


@pytest.mark.parametrize("low", [-1e9, torch.finfo(torch.float32).min])
def test_sunken_rows_in_every_mode(low):
    layer, emissions, tags = problem(dtype=torch.float32)
    emissions = emissions.detach().index_fill(1, torch.tensor([1, 3]), low)
    gradient, value = torch.func.grad_and_value(layer)(emissions, tags)
    assert_close(value, layer(emissions, tags))
    with torch.autograd.forward_ad.dual_level():
        direction = torch.randn_like(emissions)
        dual = layer(torch.autograd.forward_ad.make_dual(emissions, direction), tags)
        assert_close(torch.autograd.forward_ad.unpack_dual(dual)[1], (gradient * direction).sum())


def test_a_scheme_that_forces_the_path_through_a_mask():
    layer = CRF(3, tagset=["O", "B-P", "I-P"])
    for parameter in layer.parameters():
        torch.nn.init.zeros_(parameter)
    emissions, best = torch.tensor([[[-1e9, -1e9, 0]], [[0, 1, 2]]]), torch.tensor([[1], [2]])
    assert layer.decode(emissions) == [[1, 2]] == [layer.nbest(emissions, 2)[0][0][0]]
    assert_close(torch.func.grad_and_value(layer)(emissions, best)[1], layer(emissions, best))
