"""Broadcasts that pair every prediction with every target, while the tap is open."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import torch

from secondbatch.core.events.losses import AllPairs
from secondbatch.core.sites import user_site
from secondbatch.observe.backwards import Pending
from secondbatch.observe.context import Context, Probe
from secondbatch.observe.graph import Node, inputs_of, kind_of
from secondbatch.observe.values import argument, is_readable

_ELEMENTWISE_LOSSES = frozenset({"mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss", "poisson_nll_loss"})
_ARITHMETIC = frozenset({"sub", "rsub", "subtract", "mul", "rmul", "multiply", "add", "radd", "div"})
_COMPARISONS = frozenset({"eq", "ne", "gt", "ge", "lt", "le"})
# What may lie between the pairs and the loss if they are only being averaged.
_AVERAGING = frozenset(
    "Add Sub Rsub Mul Div Neg Pow Abs Sqrt Log Log1P Cosh Where Clamp Relu Maximum Minimum Softplus "  # noqa: SIM905
    "Mean Sum LinalgVectorNorm MseLoss SmoothL1Loss HuberLoss ToCopy View Stack".split()
)


class PairsProbe(Probe):
    emits = (AllPairs,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._candidates: dict[int, AllPairs] = {}  # by autograd node
        self._pairs_on_purpose = False

    def at_operation_end(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], result: Any) -> None:
        is_loss = name in _ELEMENTWISE_LOSSES
        if not (is_loss or name in _ARITHMETIC or name in _COMPARISONS):
            return
        first, second = argument(args, kwargs, 0, "input"), argument(args, kwargs, 1, "target")
        if not (is_readable(first) and is_readable(second)) or first.shape == second.shape:
            return
        whole = _broadcast(first.shape, second.shape)
        event = AllPairs(user_site(), name, (tuple(first.shape), tuple(second.shape)), whole)
        pairs_up = _pair_up(first.shape, second.shape, whole)
        ranks_differ = first.dim() != second.dim()
        if is_loss:
            # The target may have been blown up beforehand, as in `reward + gamma * next_value`.
            if pairs_up or (len(whole) == 2 and whole[0] == whole[1] == first.numel() > 1):
                self.context.emit(event)
        elif pairs_up and first.requires_grad == second.requires_grad:
            self._pairs_on_purpose |= name in _COMPARISONS or "sub" in name
        elif pairs_up and ranks_differ and result.grad_fn and not self.context.inside_model:
            self._candidates[result.grad_fn._sequence_nr()] = event

    def at_backward_start(self, pending: Pending) -> None:
        if self._candidates and not self._pairs_on_purpose:
            averaged = _only_averaged(pending.losses)
            if found := [event for number, event in self._candidates.items() if number in averaged]:
                self.context.emit(found[0])
        self._candidates, self._pairs_on_purpose = {}, False


def _broadcast(first: Sequence[int], second: Sequence[int]) -> tuple[int, ...]:
    return tuple(map(max, itertools.zip_longest(first[::-1], second[::-1], fillvalue=1)))[::-1]


def _pair_up(first: Sequence[int], second: Sequence[int], whole: Sequence[int]) -> bool:
    """The two hold the same values' worth, and differ only in axes of size one."""
    alike = [size for size in first if size > 1] == [size for size in second if size > 1]
    return alike and math.prod(whole) > math.prod(first)


def _only_averaged(losses: Sequence[torch.Tensor]) -> set[int]:
    reached: set[int] = set()
    waiting: list[Node] = [loss.grad_fn for loss in losses if loss.grad_fn]
    while waiting:
        node = waiting.pop()
        if kind_of(node) in _AVERAGING and node._sequence_nr() not in reached:
            reached.add(node._sequence_nr())
            waiting += inputs_of(node)
    return reached
