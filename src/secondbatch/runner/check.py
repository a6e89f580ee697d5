"""Checks a script in a process of its own."""

import os
from collections.abc import Callable

from secondbatch.core.errors import UserError
from secondbatch.runner.checker.cluster import Cluster
from secondbatch.runner.checker.ignoring import apply_ignores
from secondbatch.runner.checker.merging import merge
from secondbatch.runner.checker.outcome import Outcome
from secondbatch.runner.checker.proving import prove
from secondbatch.runner.checker.request import Request
from secondbatch.runner.checker.runs import run_once
from secondbatch.runner.script import notebooks


def check(
    request: Request, rules: frozenset[str], announce: Callable[[str], None] = lambda text: None
) -> Outcome | None:
    """Under PyTorch's launcher, only rank 0 has an outcome."""
    request.validate()
    if not request.is_module and notebooks.is_notebook(request.target):
        notebooks.register_sources(notebooks.read_cells(os.path.abspath(request.target)))  # noqa: PTH100
    cluster = Cluster.joined()
    if cluster and request.nproc:
        raise UserError("torchrun has started the ranks already, so leave out --nproc.")
    if cluster and request.prove:
        raise UserError("--prove has to start the ranks again, so use it with --nproc instead of torchrun.")
    records = run_once(request, cluster)
    if cluster and cluster.rank != 0:
        return None
    outcome = apply_ignores(merge(request, records), rules)
    return prove(request, outcome, records, announce) if request.prove else outcome
