"""Names for the tensors that receive gradients."""

import torch

from secondbatch.core.events import Model, Parameter
from secondbatch.observe.context import WeakIdMap


class Parameters:
    def __init__(self) -> None:
        self._known: WeakIdMap[Parameter] = WeakIdMap()
        self._named: WeakIdMap[bool] = WeakIdMap()

    def of(self, tensor: torch.Tensor) -> Parameter:
        parameter = self._known.get(tensor)
        if parameter is None:
            name = f"a tensor of shape {tuple(tensor.shape)}"
            parameter = self._known[tensor] = Parameter(name, isinstance(tensor, torch.nn.Parameter))
        return parameter

    def describe(self, module: torch.nn.Module) -> Model:
        trainable, partly_frozen = [], False
        for name, tensor in module.named_parameters():
            if not tensor.requires_grad:
                partly_frozen = True
            elif not torch.nn.parameter.is_lazy(tensor):
                trainable.append(self.of(tensor))
                if not self._named.get(tensor):
                    self._named[tensor] = True
                    trainable[-1].name = name
        return Model(type(module).__name__, frozenset(trainable), partly_frozen)
