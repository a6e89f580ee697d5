"""Everything that `check` has to say about a script."""

from dataclasses import asdict, dataclass
from typing import Any

from secondbatch.core.findings import Finding, Report
from secondbatch.runner.script.notebooks import split_name


@dataclass(frozen=True)
class Outcome:
    target: str
    report: Report
    complete: bool = True  # nothing was cut short or stopped
    coverage: tuple[str, ...] = ()  # what was seen and what was not, in sentences
    ignored: tuple[Finding, ...] = ()

    @property
    def exit_status(self) -> int:
        if self.report.crash or any(finding.severity != "advice" for finding in self.report.findings):
            return 1
        return 0 if self.report.saw_model else 3

    def to_json(self) -> dict[str, Any]:
        report = self.report
        return {
            "format": report.to_json()["format"],
            "steps": report.steps,
            "findings": [_finding_json(finding) for finding in report.findings],
            "not_checked": [asdict(entry) for entry in report.not_checked],
            "crash": report.crash,
            "complete": self.complete,
            "coverage": list(self.coverage),
            "ignored": [_finding_json(finding) for finding in self.ignored],
        }


def _finding_json(finding: Finding) -> dict[str, Any]:
    return {**_placed(asdict(finding)), "notes": [_placed(asdict(note)) for note in finding.notes]}


def _placed(data: dict[str, Any]) -> dict[str, Any]:
    file, cell = split_name(data["file"])
    return data if cell is None else {**data, "file": file, "cell": cell}
