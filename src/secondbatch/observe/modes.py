"""The layers that behave differently in train and eval mode, and who last switched each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from secondbatch.core.events.models import Layer
from secondbatch.core.sites import Site, user_site
from secondbatch.observe.context import Context
from secondbatch.observe.values import WeakIdMap

_DROPOUT = nn.modules.dropout._DropoutNd
_NORM = nn.modules.batchnorm._NormBase
MAY_DEPEND_ON_MODE = (_DROPOUT, _NORM, nn.RNNBase, nn.MultiheadAttention)


def depends_on_mode(module: nn.Module) -> bool:
    if isinstance(module, _DROPOUT):
        return module.p > 0
    if isinstance(module, _NORM):
        return module.track_running_stats
    if isinstance(module, nn.RNNBase):
        return module.dropout > 0 and module.num_layers > 1
    return isinstance(module, nn.MultiheadAttention) and module.dropout > 0


@dataclass(slots=True)
class _Switch:
    site: Site
    evaluated_since: bool = False


class ModeProbe:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._switches: WeakIdMap[_Switch] = WeakIdMap()
        self._switching_at: Site | None = None

    def install(self) -> None:
        self._context.wrap(nn.Module, "train", self._train)

    def layer(self, module: nn.Module, name: str, training: bool, passes_gradient: bool) -> Layer:
        switch = self._switches.get(module)
        if switch is None:
            return Layer(name, training, passes_gradient)
        switch.evaluated_since |= not torch.is_grad_enabled()
        return Layer(name, training, passes_gradient, switch.site, switch.evaluated_since)

    def _train(self, original: Callable[..., Any], module: nn.Module, /, *args: Any, **kwargs: Any) -> Any:
        outer = self._switching_at
        self._switching_at = outer or user_site()
        self._switches[module] = _Switch(self._switching_at)
        try:
            return original(module, *args, **kwargs)
        finally:
            self._switching_at = outer
