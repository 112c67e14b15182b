"""The CRF layer."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd import forward_ad

from chaintag._support.arguments import whole_number
from chaintag._support.limits import MAX_TAGS
from chaintag.data.schemes import scheme_of_tagset
from chaintag.data.spans import legal_moves
from chaintag.torch import operators, recurrence
from chaintag.torch.loading import FillsWhatWasNotLoaded
from chaintag.torch.padded import IGNORED, PaddedBatch, in_mixed_precision

_is_tracing: Callable[[], bool] = torch.jit.is_tracing  # type: ignore[attr-defined]
_REDUCTIONS = ("none", "sum", "mean", "token_mean")


class CRF(FillsWhatWasNotLoaded):
    """A linear-chain CRF over emissions [length, batch, tags], or [batch, length, tags].

    A mask may have holes and left padding: each row is its kept positions, closed up.
    With `tagset`, the names of the tags, only transitions that their scheme allows are possible.
    `scheme` is IOB1, IOB2, IOBES or BILOU, and by default is told from the names.
    """

    def __init__(
        self,
        num_tags: int,
        batch_first: bool = False,
        *,
        tagset: Sequence[str] | None = None,
        scheme: str | None = None,
    ) -> None:
        super().__init__()
        self.num_tags = whole_number("num_tags", num_tags, least=1, most=MAX_TAGS)
        self.batch_first = bool(batch_first)
        self.start_transitions = nn.Parameter(torch.empty(num_tags))
        self.end_transitions = nn.Parameter(torch.empty(num_tags))
        self.transitions = nn.Parameter(torch.empty(num_tags, num_tags))
        self.scheme, self._legal = None, None
        if tagset is not None or scheme is not None:
            if tagset is None or len(tagset) != num_tags:
                raise ValueError(f"a scheme needs tagset, the names of all {num_tags} tags")
            self.scheme = scheme_of_tagset(tagset, scheme)
            # Not buffers: loaders that build a model on the meta device leave those unfilled.
            self._legal = tuple(map(torch.from_numpy, legal_moves(tagset, self.scheme)))
        self.reset_parameters()
        self.note_unfilled()

    def reset_parameters(self) -> None:
        for parameter in (self.start_transitions, self.end_transitions, self.transitions):
            self.fill(parameter)
        self._unfilled = frozenset()

    def extra_repr(self) -> str:
        return f"num_tags={self.num_tags}" + (f", scheme={self.scheme}" if self.scheme else "")

    def forward(
        self, emissions: Tensor, tags: Tensor, mask: Tensor | None = None, reduction: str = "sum"
    ) -> Tensor:
        """The log-likelihood of `tags`, to be maximised. See `loss` for its negative.

        A tag of -100 masks its position. For partial labels, pass as `tags` a boolean tensor
        shaped like `emissions` that is true for every tag a word may have.
        """
        if reduction not in _REDUCTIONS:
            raise ValueError(f"invalid reduction: {reduction}; use one of {', '.join(_REDUCTIONS)}")
        self._validate(emissions, tags=tags, mask=mask)
        divisor: Any = 1 if reduction != "mean" else max(emissions.shape[not self.batch_first], 1)
        if reduction == "token_mean":
            kept = tags.long() != IGNORED if tags.dim() == 2 else torch.ones_like(tags[..., 0])
            kept = kept if mask is None else kept & (mask != 0).to(kept.device)
            divisor = kept.sum().clamp(min=1).to(emissions.device)
        if self._overrides("_compute_score") or self._overrides("_compute_normalizer"):
            if tags.dim() == 3:
                raise ValueError("a subclass with its own scores cannot take partial labels")
            scores, kept, gold = self._by_time(emissions, mask, tags)
            values = self._compute_score(scores, gold, kept)
            values = values - self._compute_normalizer(scores, kept)
        elif reduction != "none" and torch.is_grad_enabled() and _is_eager():
            given = tags, mask, self.batch_first, 1 / int(divisor)
            return operators.eager_log_likelihood(given, emissions, *self.moves())
        else:
            values = self._log_likelihood(emissions, tags, mask, self.batch_first)
        return values if reduction == "none" else values.sum() / divisor

    def _log_likelihood(
        self, emissions: Tensor, tags: Tensor | None, mask: Tensor | None, batch_first: bool
    ) -> Tensor:
        moves, given = self.moves(), (tags, mask, batch_first)
        if _is_eager():
            return operators.eager_log_likelihood((*given, None), emissions, *moves)
        if torch.compiler.is_compiling() or _is_tracing():
            may_overflow = in_mixed_precision(emissions)
            values: Tensor = operators.log_likelihood(emissions, *moves, *given, may_overflow)
            return values
        return recurrence.log_likelihood(emissions, list(moves), *given)

    def loss(
        self, emissions: Tensor, tags: Tensor, mask: Tensor | None = None, reduction: str = "mean"
    ) -> Tensor:
        """The negative log-likelihood, to be minimised."""
        log_likelihood: Tensor = self(emissions, tags, mask, reduction)
        return -log_likelihood

    @torch.compiler.disable
    def decode(self, emissions: Tensor, mask: Tensor | None = None) -> list[list[int]]:
        """The best tags for the kept positions of each row."""
        if self._overrides("_viterbi_decode"):
            self._validate(emissions, mask=mask)
            return self._viterbi_decode(*self._by_time(emissions, mask))
        batch = self._batch(emissions, mask)
        return batch.lists(batch.chain.viterbi()[0])

    def decode_padded(
        self, emissions: Tensor, mask: Tensor | None = None, pad: int = IGNORED
    ) -> Tensor:
        """The best tags in their own positions, with `pad` in the masked ones."""
        self._refuse_overrides("decode_padded")
        self._validate(emissions, mask=mask)
        tags: Tensor = operators.viterbi(self._detached(emissions), mask, self.batch_first, pad)
        return tags

    def marginals(self, emissions: Tensor, mask: Tensor | None = None) -> Tensor:
        """Each tag's probability, shaped like `emissions`; 0 where masked. It has no gradient."""
        self._refuse_overrides("marginals")
        self._validate(emissions, mask=mask)
        result: Tensor = operators.marginals(self._detached(emissions), mask, self.batch_first)
        return result

    @torch.compiler.disable
    def nbest(
        self, emissions: Tensor, n: int, mask: Tensor | None = None
    ) -> list[list[tuple[list[int], float]]]:
        """For each row, up to `n` of (tags, log probability), best first."""
        self._refuse_overrides("nbest")
        chain = self._batch(emissions, mask).chain.levelled()
        rows = zip(chain.nbest(n), chain.log_partition().tolist(), strict=True)
        return [
            [(tags.tolist(), min(x - log_z, 0.0)) for tags, x in paths] for paths, log_z in rows
        ]

    @torch.compiler.disable
    def sample(
        self, emissions: Tensor, n: int = 1, mask: Tensor | None = None, *, seed: int | None = None
    ) -> Tensor:
        """`n` exact draws, stacked, with -100 where masked. The default seed comes from torch's."""
        whole_number("n", n, least=1)
        self._refuse_overrides("sample")
        batch = self._batch(emissions, mask)
        seed = int(torch.randint(2**62, (), device="cpu")) if seed is None else seed
        return torch.stack([batch.padded(x, IGNORED) for x in batch.chain.sample(n, seed=seed)])

    def moves(self) -> tuple[Tensor, ...]:
        """Transition, start and end scores, with -inf for what the scheme forbids."""
        scores = (self.transitions, self.start_transitions, self.end_transitions)
        if self._legal is None:
            return scores
        pairs = zip(self._legal, scores, strict=True)
        return tuple(torch.where(legal.to(x.device), x, -torch.inf) for legal, x in pairs)

    # pytorch-crf's subclasses override these three, and other code calls them. Time comes first.

    def _compute_score(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        return recurrence.path_score(emissions, list(self.moves()), tags, mask)

    def _compute_normalizer(self, emissions: Tensor, mask: Tensor) -> Tensor:
        return -self._log_likelihood(emissions, None, mask, False)

    def _viterbi_decode(self, emissions: Tensor, mask: Tensor) -> list[list[int]]:
        _refuse_tracing()
        batch = PaddedBatch((emissions, *self.moves()), None, mask, False)
        return batch.lists(batch.chain.viterbi()[0])

    def _overrides(self, name: str) -> bool:
        return name in self.__dict__ or getattr(type(self), name) is not getattr(CRF, name)

    def _refuse_overrides(self, method: str) -> None:
        for name in ("_compute_score", "_compute_normalizer", "_viterbi_decode"):
            if self._overrides(name):
                raise NotImplementedError(f"{method} would ignore this layer's own {name}")

    def _by_time(
        self, emissions: Tensor, mask: Tensor | None, tags: Tensor | None = None
    ) -> list[Tensor]:
        """The emissions, a mask and any tags, as those three take them: each row closed up."""
        tensors = [emissions, recurrence.kept_positions(emissions, tags, mask)]
        if tags is not None:
            tensors.append(torch.where(tags.long() != IGNORED, tags, 0))
        tensors = [x.transpose(0, 1) if self.batch_first else x for x in tensors]
        times = tensors[1].logical_not().byte().argsort(dim=0, stable=True)
        return [x[times, torch.arange(times.shape[1], device=times.device)] for x in tensors]

    def _detached(self, emissions: Tensor) -> list[Tensor]:
        return [tensor.detach() for tensor in (emissions, *self.moves())]

    def _batch(self, emissions: Tensor, mask: Tensor | None) -> PaddedBatch:
        _refuse_tracing()
        self._validate(emissions, mask=mask)
        return PaddedBatch((emissions, *self.moves()), None, mask, self.batch_first)

    def _validate(
        self, emissions: Tensor, tags: Tensor | None = None, mask: Tensor | None = None
    ) -> None:
        if not (isinstance(emissions, Tensor) and emissions.is_floating_point()):
            raise TypeError("emissions must be a tensor of floats")
        shape = emissions.shape
        if len(shape) != 3:
            raise ValueError(f"emissions must have dimension of 3, got {len(shape)}")
        if shape[2] != self.num_tags:
            raise ValueError(
                f"expected last dimension of emissions is {self.num_tags}, got {shape[2]}"
            )
        for name, tensor in (("mask", mask), ("tags", tags)):
            if tensor is None:
                continue
            if not isinstance(tensor, Tensor) or tensor.is_floating_point():
                raise TypeError(f"{name} must be a tensor of integers or booleans")
            partial = name == "tags" and tensor.dtype == torch.bool
            if tensor.shape != (shape if partial else shape[:2]):
                raise ValueError(
                    f"the {'' if partial else 'first two '}dimensions of emissions and {name} "
                    f"must match, got {tuple(shape)} and {tuple(tensor.shape)}"
                )


def _is_eager() -> bool:
    if torch.compiler.is_compiling() or _is_tracing():
        return False
    return not torch._C._are_functorch_transforms_active() and forward_ad._current_level < 0


def _refuse_tracing() -> None:
    if _is_tracing():
        raise RuntimeError(
            "a trace would keep this result as a constant; use decode_padded or marginals"
        )
