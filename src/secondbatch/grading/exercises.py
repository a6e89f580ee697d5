"""Grades a code exercise, a lab or a mended drill."""

from secondbatch.bank.schema import Exercise
from secondbatch.grading.jobs import run_inside, verdict_of
from secondbatch.grading.verdict import Verdict
from secondbatch.runner.sandbox.client import Sandbox


def grade_exercise(sandbox: Sandbox, item: Exercise, code: str, seed: int) -> Verdict:
    outcome = run_inside(
        sandbox,
        "check_exercise",
        item.seconds,
        code=code,
        check=item.check,
        shared=item.shared,
        forbidden=item.forbidden,
        seed=seed,
    )
    return verdict_of(outcome, "Passed. It did the right thing in every trial, on fresh data.")
