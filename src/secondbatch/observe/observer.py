"""Installs the probes, and hands their events to whoever listens."""

import os
import threading
from collections.abc import Callable

from secondbatch.core.events import Event
from secondbatch.observe.backwards import BackwardProbe
from secondbatch.observe.context import Context
from secondbatch.observe.flow import FlowProbe
from secondbatch.observe.forwards import ForwardProbe
from secondbatch.observe.gradients import GradientProbe
from secondbatch.observe.loaders import LoaderProbe
from secondbatch.observe.logits import LogitsProbe
from secondbatch.observe.modes import ModeProbe
from secondbatch.observe.optimizers import OptimizerProbe
from secondbatch.observe.parameters import Parameters
from secondbatch.observe.retention import RetentionProbe
from secondbatch.observe.tap import Tap

Listener = Callable[[Event], None]


class _Observer:
    """PyTorch is hooked once; nested watches share the hooks."""

    def __init__(self) -> None:
        self.listeners: list[Listener] = []
        self.thread = threading.get_ident()
        self.context = context = Context(self._emit)
        parameters = Parameters()
        tap, modes = Tap(context), ModeProbe(context)
        flow, retention = FlowProbe(context, tap), RetentionProbe(context, tap)
        self.gradients = GradientProbe(context, parameters)
        self.optimizers = OptimizerProbe(context, parameters, self.gradients)
        self.forwards = ForwardProbe(context, parameters, tap, flow, modes)
        backwards = BackwardProbe(
            context, parameters, self.gradients, self.optimizers, self.forwards, flow, retention, tap
        )
        with context.probing():
            for probe in (
                tap,
                modes,
                flow,
                retention,
                self.gradients,
                self.optimizers,
                self.forwards,
                backwards,
            ):
                probe.install()
            LoaderProbe(context).install()
            LogitsProbe(context, tap).install()

    def _emit(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)


_observer: _Observer | None = None


def attach(listener: Listener, *, find_optimizers: bool = True) -> Callable[[], str | None]:
    """Start sending events. The function returned stops them, and gives the cause if a probe failed."""
    global _observer
    observer = _observer = _observer or _Observer()
    if observer.thread != threading.get_ident():
        raise RuntimeError("secondbatch is already watching another thread; it can watch one at a time")
    observer.listeners.append(listener)
    observer.forwards.forget_routes()
    if find_optimizers:
        with observer.context.probing():
            observer.optimizers.announce_existing()

    def detach() -> str | None:
        global _observer
        if observer.context.active:
            with observer.context.probing():
                observer.gradients.settle()
        observer.listeners.remove(listener)
        if not observer.listeners:
            observer.context.active = False
            observer.context.undo.close()
            _observer = None
        return observer.context.failure

    return detach


def pass_cut_short() -> None:
    """The DataLoader pass in progress is about to be ended early."""
    if _observer and _observer.context.loader_pass:
        _observer.context.loader_pass.cut_short = True


def _go_quiet_in_child() -> None:
    # A DataLoader worker inherits the hooks, but nobody reads what it would see.
    if _observer:
        _observer.context.active = False


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_go_quiet_in_child)
