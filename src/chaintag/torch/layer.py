"""The CRF layer."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from chaintag._support.arguments import whole_number
from chaintag._support.limits import MAX_TAGS
from chaintag.data.schemes import scheme_of_tagset
from chaintag.data.spans import legal_moves
from chaintag.torch import operators
from chaintag.torch.padded import IGNORED, PaddedBatch

_REDUCTIONS = ("none", "sum", "mean", "token_mean")


class CRF(nn.Module):
    """A linear-chain CRF over emissions [length, batch, tags], or [batch, length, tags].

    A mask may have holes and left padding: each row is its kept positions, closed up.
    With `tagset`, the names of the tags, only moves that their scheme allows are possible.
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

    def reset_parameters(self) -> None:
        for parameter in (self.start_transitions, self.end_transitions, self.transitions):
            nn.init.uniform_(parameter, -0.1, 0.1)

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
        self._check(emissions, mask, tags)
        inputs = (emissions, *self.moves(), tags, mask, self.batch_first)
        values: Tensor
        if torch.compiler.is_compiling():
            values = operators.log_likelihood(*inputs)
        else:
            values = operators.EagerLogLikelihood.apply(*inputs)  # type: ignore[no-untyped-call]
        if reduction == "none":
            return values
        if reduction == "sum":
            return values.sum()
        if reduction == "mean":
            return values.sum() / max(len(values), 1)
        kept = tags.long() != IGNORED if tags.dim() == 2 else torch.ones_like(tags[..., 0])
        if mask is not None:
            kept = kept & (mask != 0).to(kept.device)
        return values.sum() / kept.sum().clamp(min=1).to(values.device)

    def loss(
        self, emissions: Tensor, tags: Tensor, mask: Tensor | None = None, reduction: str = "mean"
    ) -> Tensor:
        """The negative log-likelihood, to be minimised."""
        log_likelihood: Tensor = self(emissions, tags, mask, reduction)
        return -log_likelihood

    @torch.compiler.disable
    def decode(self, emissions: Tensor, mask: Tensor | None = None) -> list[list[int]]:
        """The best tags for the kept positions of each row."""
        batch = self._batch(emissions, mask)
        return batch.lists(batch.chain.viterbi()[0])

    def decode_padded(
        self, emissions: Tensor, mask: Tensor | None = None, pad: int = IGNORED
    ) -> Tensor:
        """The best tags in their own positions, with `pad` in the masked ones."""
        self._check(emissions, mask)
        scores = [tensor.detach() for tensor in (emissions, *self.moves())]
        tags: Tensor = operators.viterbi(scores, mask, self.batch_first, pad)
        return tags

    @torch.compiler.disable
    def marginals(self, emissions: Tensor, mask: Tensor | None = None) -> Tensor:
        """Each tag's probability, shaped like `emissions`; 0 where masked. It has no gradient."""
        batch = self._batch(emissions, mask)
        return batch.padded(batch.chain.marginals(), 0)

    @torch.compiler.disable
    def nbest(
        self, emissions: Tensor, n: int, mask: Tensor | None = None
    ) -> list[list[tuple[list[int], float]]]:
        """For each row, up to `n` of (tags, log probability), best first."""
        chain = self._batch(emissions, mask).chain
        rows = zip(chain.nbest(n), chain.log_partition().tolist(), strict=True)
        return [[(tags.tolist(), score - log_z) for tags, score in paths] for paths, log_z in rows]

    @torch.compiler.disable
    def sample(
        self, emissions: Tensor, n: int = 1, mask: Tensor | None = None, *, seed: int | None = None
    ) -> Tensor:
        """`n` exact draws, stacked, with -100 where masked. The default seed comes from torch's."""
        whole_number("n", n, least=1)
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

    def _batch(self, emissions: Tensor, mask: Tensor | None) -> PaddedBatch:
        self._check(emissions, mask)
        transitions, start, stop = self.moves()
        return PaddedBatch(emissions, transitions, start, stop, None, mask, self.batch_first)

    def _check(self, emissions: Tensor, mask: Tensor | None, tags: Tensor | None = None) -> None:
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
