"""Looks at the values that go into a loss that wants logits, while the tap is open."""

from typing import Any

import torch

from secondbatch.core.events import ProbabilitiesAsLogits
from secondbatch.core.sites import Site, user_site
from secondbatch.observe.context import Context
from secondbatch.observe.tap import Tap


class LogitsProbe:
    def __init__(self, context: Context, tap: Tap) -> None:
        self._context = context
        self._tap = tap
        self._last_softmax: tuple[Site, int] | None = None

    def install(self) -> None:
        self._tap.before.append(self._operation)

    def _operation(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], result: None) -> None:
        if name not in ("softmax", "log_softmax", "cross_entropy"):
            return
        scores = args[0] if args else kwargs["input"]
        if name == "softmax":
            self._last_softmax = (user_site(), scores.numel())
        elif name == "cross_entropy":
            self._inspect(name, scores, 1 if scores.dim() > 1 else 0)
        elif scores.requires_grad:
            axis = args[1] if len(args) > 1 else kwargs.get("dim")
            self._inspect(name, scores, axis if isinstance(axis, int) else -1)

    def _inspect(self, operation: str, scores: torch.Tensor, axis: int) -> None:
        if not (scores.is_floating_point() and -scores.dim() <= axis < scores.dim()) or scores.is_meta:
            return
        if scores.numel() == 0 or scores.shape[axis] < 2:
            return
        values = scores.detach().float()
        tolerance = 1e-4 if scores.element_size() >= 4 else 2e-2
        if values.min() >= 0 and (values.sum(axis) - 1).abs().max() < tolerance:
            site, size = self._last_softmax or (None, 0)
            self._context.emit(
                ProbabilitiesAsLogits(
                    site=user_site(),
                    operation=operation,
                    shape=tuple(scores.shape),
                    smallest=values.min().item(),
                    largest=values.max().item(),
                    classes=scores.shape[axis],
                    softmax_at=site if size >= scores.numel() else None,
                )
            )
