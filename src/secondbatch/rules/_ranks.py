"""One report from those of a distributed run's ranks."""

from collections.abc import Sequence

from secondbatch.core.findings import Finding, Report


def merge_ranks(reports: Sequence[Report]) -> Report:
    """`reports` are in rank order. A fault that several ranks share is reported once."""
    findings: dict[tuple[str, str, int], Finding] = {}
    for report in reports:
        for finding in report.findings:
            findings.setdefault((finding.rule, finding.file, finding.line), finding)
    undecided = set.intersection(*({entry.rule for entry in report.not_checked} for report in reports))
    return Report(
        steps=max(report.steps for report in reports),
        saw_model=any(report.saw_model for report in reports),
        findings=tuple(findings.values()),
        not_checked=tuple(entry for entry in reports[0].not_checked if entry.rule in undecided),
        crash=next((report.crash for report in reports if report.crash), None),
    )
