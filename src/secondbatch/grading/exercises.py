"""Grades a code exercise."""

from secondbatch.bank.schema import Exercise
from secondbatch.grading.jobs import run_inside, verdict_of
from secondbatch.grading.verdict import Verdict
from secondbatch.runner.sandbox.client import Sandbox


def grade_exercise(sandbox: Sandbox, item: Exercise, code: str, seed: int) -> Verdict:
    outcome = run_inside(sandbox, "check_exercise", item.seconds, code=code, check=item.check, seed=seed)
    return verdict_of(outcome, "Passed. It matches PyTorch on fresh data, and the run shows no faults.")
