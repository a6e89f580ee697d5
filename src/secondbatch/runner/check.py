"""Checks a script in a process of its own."""

import dataclasses
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from secondbatch.core.errors import UserError
from secondbatch.core.findings import NotChecked, Report
from secondbatch.rules import all_rules
from secondbatch.runner.processes import command_for, describe_exit


def check_script(script: str, arguments: Sequence[str] = (), *, output_to_stderr: bool = False) -> Report:
    if not Path(script).is_file():
        problem = "is a folder, not a script" if Path(script).is_dir() else "does not exist"
        raise UserError(f"{script} {problem}.")
    with tempfile.TemporaryDirectory(prefix="secondbatch-") as folder:
        report_file = Path(folder, "report.json")
        command = command_for("secondbatch.runner.script_host", str(report_file), script, *arguments)
        status = _wait(subprocess.Popen(command, stdout=sys.stderr if output_to_stderr else None))
        if report_file.exists():
            report = Report.from_json(json.loads(report_file.read_text(encoding="utf-8")))
        else:
            report = Report(crash=f"its process ended abruptly ({describe_exit(status)})")
    if report.saw_model:
        return report
    reason = "the run left no record" if report.crash else "no model ran"
    return dataclasses.replace(report, not_checked=tuple(NotChecked(name, reason) for name in all_rules()))


def exit_status(report: Report) -> int:
    if report.crash or any(finding.severity != "advice" for finding in report.findings):
        return 1
    return 0 if report.saw_model else 3


def _wait(process: subprocess.Popen[bytes]) -> int:
    try:
        return process.wait()
    except KeyboardInterrupt:  # the script got it too, and is writing its report
        try:
            return process.wait()
        except KeyboardInterrupt:
            process.kill()
            return process.wait()
