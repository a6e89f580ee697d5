"""Optimizers and their steps."""

import gc
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook, register_optimizer_step_pre_hook

from secondbatch.core.events import Optimizer, OptimizerSeen, Step
from secondbatch.core.sites import Site, user_site
from secondbatch.observe.context import Context, WeakIdMap
from secondbatch.observe.gradients import GradientProbe, gradient_of
from secondbatch.observe.parameters import Parameters


def _tensors(optimizer: torch.optim.Optimizer) -> list[torch.Tensor]:
    return [tensor for group in optimizer.param_groups for tensor in group["params"]]


class OptimizerProbe:
    def __init__(self, context: Context, parameters: Parameters, gradients: GradientProbe) -> None:
        self._context = context
        self._parameters = parameters
        self._gradients = gradients
        self._known: WeakIdMap[Optimizer] = WeakIdMap()
        self._step_frame: FrameType | None = None
        self._backward_in_step = False
        self._steps_in_backward: list[tuple[Step, list[torch.Tensor]]] = []

    def install(self) -> None:
        self._context.wrap(torch.optim.Optimizer, "__init__", self._init)
        self._context.undo.callback(register_optimizer_step_pre_hook(self._before_step).remove)
        self._context.undo.callback(register_optimizer_step_post_hook(self._after_step).remove)

    def announce_existing(self) -> None:
        """An optimizer that never steps calls no hook, so those built earlier have to be looked for."""
        for candidate in gc.get_objects():
            if issubclass(type(candidate), torch.optim.Optimizer) and "param_groups" in vars(candidate):
                self._context.emit(OptimizerSeen(self._describe(candidate, None, announce=False)))

    def before_backward(self) -> None:
        self._forget_failed_step()
        self._backward_in_step = self._context.inside_step

    def after_backward(self) -> None:
        """Steps taken in gradient hooks are reported after the backward that fed them."""
        steps, self._steps_in_backward = self._steps_in_backward, []
        for step, tensors in steps:
            self._gradients.forget_weights(tensors)
            self._context.emit(step)
        self._context.updates += bool(steps)

    def _init(self, original: Callable[..., None], optimizer: Any, /, *args: Any, **kwargs: Any) -> None:
        original(optimizer, *args, **kwargs)
        with self._context.probing():
            self._describe(optimizer, user_site())

    def _describe(self, optimizer: torch.optim.Optimizer, site: Site | None, announce: bool = True) -> Optimizer:
        tensors = [tensor for tensor in _tensors(optimizer) if not torch.nn.parameter.is_lazy(tensor)]
        parameters = frozenset(self._parameters.of(tensor) for tensor in tensors if tensor.requires_grad)
        known = self._known.get(optimizer)
        if known is None or known.parameters != parameters:
            known = self._known[optimizer] = known or Optimizer(type(optimizer).__name__, parameters, site)
            known.parameters = parameters
            for parameter in parameters:
                parameter.is_weight = True
            if announce:
                self._context.emit(OptimizerSeen(known))
        return known

    def _forget_failed_step(self) -> None:
        # A step that raised never reached its post hook.
        frame: FrameType | None = sys._getframe(1)  # our own would hold itself, and every graph on the stack
        while self._step_frame and frame and frame is not self._step_frame:
            frame = frame.f_back
        if frame is None:
            self._step_frame, self._context.inside_step = None, False

    def _before_step(self, optimizer: torch.optim.Optimizer, args: object, kwargs: object) -> None:
        if self._context.backward_depth or not self._context.watching():
            return
        with self._context.probing():
            self._forget_failed_step()
            if self._step_frame is None:  # else this one is wrapped in another optimizer
                self._describe(optimizer, None)
                self._gradients.track([tensor for tensor in _tensors(optimizer) if tensor.requires_grad])
                self._gradients.settle()
                self._step_frame, self._context.inside_step = sys._getframe(1), True
                self._backward_in_step = False

    def _after_step(self, optimizer: torch.optim.Optimizer, args: object, kwargs: object) -> None:
        if torch.compiler.is_compiling() or not self._context.active:
            return
        in_backward = self._context.backward_depth > 0
        if not in_backward and sys._getframe(1) is not self._step_frame:
            return
        with self._context.probing():
            tensors = [tensor for tensor in _tensors(optimizer) if gradient_of(tensor) is not None]
            step = Step(self._describe(optimizer, None), user_site(), tuple(map(self._parameters.of, tensors)))
            if in_backward:
                self._steps_in_backward.append((step, tensors))
                return
            self._step_frame, self._context.inside_step = None, False
            if self._backward_in_step:  # the closure may have edited the gradients after its backward
                self._gradients.forget_weights(tensors)
                self._gradients.settle()
            self._gradients.after_step(tensors)
            self._context.updates += 1
            self._context.emit(step)
