"""Findings laid out as a compiler would: the place, the source line, then evidence, consequence and fix."""

import linecache
import os
import re
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from secondbatch.core.findings import Finding, Report
from secondbatch.core.prose import counted, listed

SourceLine = Callable[[str, int], str]

_COLOURS = {"error": "bold red", "warning": "bold yellow", "advice": "bold cyan"}
_GUTTER = "bold blue"


def printable(text: str) -> str:
    """Someone's text, without the control characters that could drive a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text.replace("\r\n", "\n"))


def print_report(console: Console, report: Report) -> None:
    for finding in report.findings:
        console.print()
        console.print(render_finding(finding))
    console.print()
    if report.saw_model:
        for reason, entries in groupby(report.not_checked, key=lambda entry: entry.reason):
            rules = listed((entry.rule for entry in entries), most=4)
            console.print(Text(printable(f"Not checked: {rules}, because {reason}."), "dim"))
    if report.crash:
        console.print(Text(printable(f"The script did not finish: {report.crash}"), _COLOURS["error"]))
    console.print(_summary(report))


def render_finding(finding: Finding, source_line: SourceLine = linecache.getline) -> RenderableType:
    colour = _COLOURS[finding.severity]
    times = f"seen {finding.count:,} times" if finding.count > 1 else ""
    marks = [(finding.file, finding.line, "^", times, colour)]
    marks += [(note.file, note.line, "-", note.label, _GUTTER) for note in finding.notes]
    width = max(len(str(line)) for _, line, *_ in marks)
    margin = " " * width
    heading = Text.assemble((f"{finding.severity}[{finding.rule}]", colour), (f": {finding.message}", "bold"))
    parts: list[RenderableType] = [heading]
    marks.sort(key=lambda mark: (mark[0] != finding.file, mark[0], mark[1]))
    for file, in_file in groupby(marks, key=lambda mark: mark[0]):
        rows = list(in_file)
        first = finding.line if file == finding.file else rows[0][1]
        parts.append(Text.assemble((f"{margin}--> ", _GUTTER), printable(f"{_short(file)}:{first}")))
        parts.append(Text(f"{margin} |", _GUTTER))
        previous = None
        for _, line, symbol, label, style in rows:
            source = printable(source_line(file, line).rstrip().expandtabs(4))
            if not source:
                continue
            if previous is not None and line > previous + 1:
                parts.append(Text("...", _GUTTER))
            previous, indent = line, len(source) - len(source.lstrip())
            underline = f"{' ' * indent}{symbol * (len(source) - indent)} {label}".rstrip()
            parts.append(Text.assemble((f"{line:>{width}} | ", _GUTTER), source))
            parts.append(Text.assemble((f"{margin} | ", _GUTTER), (underline, style)))
    details = Table.grid(padding=(0, 1))
    details.add_column(no_wrap=True)
    details.add_column(overflow="fold")
    for name in ("evidence", "consequence", "fix"):
        details.add_row(Text.assemble((f"{margin} = ", _GUTTER), (f"{name}:", "bold")), Text(getattr(finding, name)))
    return Group(*parts, Text(f"{margin} |", _GUTTER), details)


def _summary(report: Report) -> Text:
    if not report.saw_model:
        return Text("No model was seen to run, so nothing was checked.", "bold")
    watched = f"Watched {counted(report.steps, 'step')}"
    if not report.findings:
        return Text(f"{watched}: no faults found.", "bold" if report.crash else "bold green")
    nouns = {"error": "error", "warning": "warning", "advice": "suggestion"}
    severities = [finding.severity for finding in report.findings]
    totals = listed(counted(severities.count(key), noun) for key, noun in nouns.items() if key in severities)
    return Text(f"{watched}: {totals}. For more, run `secondbatch explain {report.findings[0].rule}`.", "bold")


def _short(file: str) -> str:
    path = Path(file)
    return os.fspath(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else file
