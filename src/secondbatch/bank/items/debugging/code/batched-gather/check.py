import random
import sys

import torch


def reference(x, index):
    return torch.stack([row[positions] for row, positions in zip(x, index, strict=True)])


MISTAKES = {
    "Every sequence's positions are applied to every sequence.": lambda x, index: x[:, index],
    "`gather` does not broadcast: expand the index over the last dimension.": lambda x, index: x.gather(
        1, index[..., None]
    ),
    "Every position is read from the first sequence.": lambda x, index: x[0, index],
}


def case(batch, tokens, picks, width):
    return {"x": torch.randn(batch, tokens, width).requires_grad_(), "index": torch.randint(tokens, (batch, picks))}


def lines_run(function, arguments):
    events = []

    def trace(frame, event, argument):
        events.append(event)
        return trace

    sys.settrace(trace)
    try:
        function(*arguments.values())
    finally:
        sys.settrace(None)
    return events.count("line")


def check(run):
    gather = run.get("batched_gather", arguments=2)
    cases = [case(1, 1, 1, 1), case(2, 3, 1, 2), case(3, 2, 3, 1), case(*random.sample(range(3, 9), 4))]
    run.compare(gather, reference, cases, MISTAKES)
    if lines_run(gather, case(43, 47, 41, 37)) > lines_run(gather, case(3, 5, 2, 4)) + 25:
        run.fail("The values are right, but it loops in Python: a larger input runs more lines.")
