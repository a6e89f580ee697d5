"""What a grader concludes."""

from dataclasses import dataclass, field
from typing import Any, Self

from secondbatch.core.findings import Finding


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    yours: list[float | None]  # None where the value was not finite
    right: list[float | None]


@dataclass(frozen=True)
class Details:
    """What the trainer's own pages show beside the message."""

    mismatch: str = ""  # how the result differed, when findings took the message
    line: int | None = None  # where the code raised, or was stopped
    traceback: str = ""
    output: str = ""
    plots: tuple[Plot, ...] = ()
    is_question: bool = False  # the answer could not be judged as typed, and the message asks about it


@dataclass(frozen=True)
class Verdict:
    passed: bool
    message: str
    findings: list[Finding] = field(default_factory=list)
    follow_up: str | None = None
    _details: Details = field(default=Details(), repr=False)

    @classmethod
    def _from_json(cls, data: dict[str, Any]) -> Self:
        details = data["_details"]
        return cls(
            data["passed"],
            data["message"],
            [Finding.from_json(finding) for finding in data["findings"]],
            data["follow_up"],
            Details(**{**details, "plots": tuple(Plot(**plot) for plot in details["plots"])}),
        )


def question(message: str) -> Verdict:
    return Verdict(False, message, _details=Details(is_question=True))
