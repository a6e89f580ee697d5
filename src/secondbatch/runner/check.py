"""Checks a script in a process of its own."""

import os

from secondbatch.core.errors import UserError
from secondbatch.runner.checker.cluster import Cluster
from secondbatch.runner.checker.ignoring import apply_ignores
from secondbatch.runner.checker.merging import merge
from secondbatch.runner.checker.outcome import Outcome
from secondbatch.runner.checker.request import Request
from secondbatch.runner.checker.runs import run_once
from secondbatch.runner.script import notebooks


def check(request: Request, rules: frozenset[str]) -> Outcome | None:
    """Under PyTorch's launcher, only rank 0 has an outcome."""
    request.validate()
    if not request.is_module and notebooks.is_notebook(request.target):
        notebooks.register_sources(notebooks.read_cells(os.path.abspath(request.target)))  # noqa: PTH100
    cluster = Cluster.joined()
    if cluster and request.nproc:
        raise UserError("torchrun has started the ranks already, so leave out --nproc.")
    records = run_once(request, cluster)
    if cluster and cluster.rank != 0:
        return None
    return apply_ignores(merge(request, records), rules)
