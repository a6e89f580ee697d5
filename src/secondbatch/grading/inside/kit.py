"""What an item's check is given to work with. docs/writing-items.md documents it, so packs depend on it."""

import dataclasses
import inspect
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from secondbatch.core.findings import Finding
from secondbatch.grading.inside.comparing import difference
from secondbatch.grading.inside.execution import Namespace, explain, learner_line, learner_traceback
from secondbatch.grading.jobs import LEARNER_FILE
from secondbatch.runner.tracebacks import describe
from secondbatch.runner.watch import Watch


class Failed(BaseException):
    """Not an Exception, so that a learner's `except Exception` cannot swallow it."""


class Run:
    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace
        self._findings: dict[tuple[str, int], Finding] = {}
        self._plots: list[dict[str, Any]] = []
        self._expectations = 0

    def get(self, name: str, arguments: int | None = None) -> Any:
        """What the learner defined under this name; with `arguments`, a callable that takes so many."""
        if not callable(found := self._namespace.get(name)):
            self.fail(f"There is no `{name}` in your code. Keep the name and the signature that you were given.")
        if arguments is not None:
            try:
                inspect.signature(found).bind(*range(arguments))
            except TypeError as error:
                self.fail(f"`{name}` is called with {arguments} arguments, as in the signature, but: {error}.")
        return found

    def fail(self, message: str) -> NoReturn:
        raise Failed(message)

    def expect(self, label: str, actual: object, expected: object, *, rtol: float = 1e-4, atol: float = 1e-6) -> None:
        self._expectations += 1
        if how := difference(actual, expected, rtol, atol):
            self.fail(f"{label}: {how}.")

    def plot(self, title: str, x_label: str, yours: Sequence[float], right: Sequence[float]) -> None:
        self._plots.append({"title": title, "x_label": x_label, "yours": _finite(yours), "right": _finite(right)})

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Any finding in the block fails the answer. Build the optimizer inside it."""
        watch = Watch()
        watch._start(find_optimizers=False)
        raised = None
        try:
            yield
        except BaseException as error:
            raised = error
            raise
        finally:
            for finding in watch._stop(completed=raised is None, error=raised).findings:
                if finding.file == LEARNER_FILE:
                    notes = tuple(note for note in finding.notes if note.file == LEARNER_FILE)
                    self._findings.setdefault((finding.rule, finding.line), dataclasses.replace(finding, notes=notes))

    def _result(self, error: BaseException | None) -> dict[str, Any]:
        if error is None:
            failure = "" if self._expectations else "The item's check compared nothing, so it cannot pass anything."
        else:
            failure = str(error) if isinstance(error, Failed) else explain(error)
        crashed = error if error and not isinstance(error, Failed) else None
        return {
            "failure": failure,
            "line": learner_line(crashed) if crashed else None,
            "traceback": learner_traceback(crashed) if crashed else "",
            "findings": [dataclasses.asdict(finding) for finding in self._findings.values()],
            "plots": self._plots,
        }


def error_of(call: Any, /, *args: Any, **kwargs: Any) -> str:
    """What a call raises, as "RuntimeError: ...", or an empty string."""
    try:
        call(*args, **kwargs)
    except Exception as error:
        return f"{type(error).__name__}: {error}" if str(error) else describe(error)
    return ""


def _finite(values: Sequence[float]) -> list[float | None]:
    return [float(value) if math.isfinite(value) else None for value in values[:2000]]
