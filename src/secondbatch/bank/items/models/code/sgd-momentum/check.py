import random
from functools import partial
from types import SimpleNamespace

import torch
from torch import nn

MISTAKES = {
    "Momentum is ignored, or the velocity is not kept between steps.": "forgets",
    "The velocity is an average here. It is a sum: the gradient is not scaled by 1 - momentum.": "averages",
    "Weight decay is ignored.": "no decay",
    "Weight decay bypasses the velocity. Add it to the gradient first.": "decoupled",
    "`nesterov` is ignored.": "plain",
}


class Variant(torch.optim.Optimizer):
    def __init__(self, params, lr, momentum=0.0, weight_decay=0.0, nesterov=False, *, flaw):
        super().__init__(params, {})
        self.settings = lr, momentum, weight_decay, nesterov, flaw

    @torch.no_grad()
    def step(self):
        lr, momentum, decay, nesterov, flaw = self.settings
        for p in (p for p in self.param_groups[0]["params"] if p.grad is not None):
            grad = p.grad + (0 if flaw in ("no decay", "decoupled") else decay) * p
            old = 0 if flaw == "forgets" else self.state[p].get("v", 0)
            v = self.state[p]["v"] = momentum * old + grad * (1 - momentum if flaw == "averages" else 1)
            direction = grad + momentum * v if nesterov and flaw != "plain" else v
            p -= lr * (direction + decay * p if flaw == "decoupled" else direction)


def pytorchs(params, lr, momentum=0.0, weight_decay=0.0, nesterov=False):
    return torch.optim.SGD(params, lr, momentum, weight_decay=weight_decay, nesterov=nesterov)


def trial(shapes, steps, *arguments, size=1.0, spread=1.0, missing=(), **settings):
    """`missing` holds the (step, parameter) pairs with no gradient. Gradients swell and fade, so that memory shows."""
    scales = [size * scale for scale in (1.0, 4.0, 0.2, 0.05, 0.0, 0.5)]
    gradients = [
        [
            None if (step, index) in missing else torch.randn(shape) * scales[step % 6]
            for index, shape in enumerate(shapes)
        ]
        for step in range(steps)
    ]
    starts = [spread * (0.5 + torch.rand(shape)) for shape in shapes]
    return SimpleNamespace(starts=starts, gradients=gradients, arguments=arguments, settings=settings)


def moves(optimizer_class, case, container=list, run=None):
    """Yields how far each step moves each parameter. With `run`, it also checks what happens to the gradients."""
    params = [nn.Parameter(start.clone()) for start in case.starts]
    optimizer = optimizer_class(container(params), *case.arguments, **case.settings)
    if run and any(
        base.__module__.startswith("torch.optim") and base is not torch.optim.Optimizer
        for base in type(optimizer).__mro__
    ):
        run.fail("This is PyTorch's own optimizer, which does the very work that you were asked to write.")
    for step, gradients in enumerate(case.gradients):
        if step % 2 == 0:
            optimizer.zero_grad()
            if run and any(p.grad is not None and p.grad.any() for p in params):
                advice = "" if container in (list, tuple) else " Keep `params` in a list: a generator runs only once."
                run.fail(f"`zero_grad()` leaves a gradient behind. Every `.grad` must become None or zeros.{advice}")
        for p, gradient in zip(params, gradients, strict=True):
            if gradient is None or p.grad is None:
                p.grad = None if gradient is None else gradient.clone()
            else:  # backward() writes into a gradient that is already there
                p.grad.data.copy_(gradient)
        before = [p.detach().clone() for p in params]
        optimizer.step()
        for p, gradient in zip(params, gradients, strict=True):
            if run and gradient is not None and (p.grad is None or not torch.equal(p.grad, gradient)):
                run.fail("`step()` changes `.grad`. It should only read it.")
        yield [p.detach() - old for p, old in zip(params, before, strict=True)]


def first_difference(mine, right, tolerance):
    for step, pair in enumerate(zip(mine, right, strict=True)):
        for index, (actual, expected) in enumerate(zip(*pair, strict=True)):
            if actual.shape != expected.shape or not torch.allclose(actual, expected, 3e-4, tolerance):
                return step, index
    return None


def describe(run, case):
    settings = [*map(repr, case.arguments), *(f"{name}={value}" for name, value in case.settings.items())]
    lines = [f"SGD({', '.join(['params', *settings])})"]
    for index, start in enumerate(case.starts):
        if start.numel() == 1:
            gradients = ", ".join(
                "None" if row[index] is None else f"{row[index].item():.4g}" for row in case.gradients
            )
            lines.append(f"parameter {index} starts at {start.item():.4g}; its gradients are {gradients}")
        else:
            lines.append(f"parameter {index} has shape {tuple(start.shape)}")
    run.note("Smallest failing input", "\n".join(lines))


def judge(run, case, mine, lr, advice=""):
    right, tolerance = list(moves(pytorchs, case)), 3e-4 * lr
    if (place := first_difference(mine, right, tolerance)) is None:
        return
    step, index = place
    describe(run, case)
    if not any(move.any() for row in mine for move in row):
        run.fail(
            "No parameter moves. Update each tensor in place, and keep `params` in a list: a generator runs only once."
        )
    if case.gradients[step][index] is None:
        run.fail(f"Parameter {index} has no gradient at step {step + 1}, but it moves. Skip it.")
    for sentence, flaw in MISTAKES.items():
        if not first_difference(mine, moves(partial(Variant, flaw=flaw), case), tolerance):
            advice = sentence
            break
    label = f"{advice} The move of parameter {index} at step {step + 1}".strip()
    run.expect(label, mine[step][index], right[step][index], rtol=3e-4, atol=tolerance)


def attempt(run, optimizer_class, case, lr, advice="", container=list):
    try:
        mine = list(moves(optimizer_class, case, container, run))
    except Exception:
        describe(run, case)
        raise
    judge(run, case, mine, lr, advice)


def two_at_once(run, optimizer_class, first, second):
    """Each must keep its own state, also when another has worked on the same tensors."""
    advice = "Two optimizers share their state or their settings."
    pairs = list(zip(moves(optimizer_class, first), moves(optimizer_class, second), strict=True))
    for case, mine in zip((first, second), zip(*pairs, strict=True), strict=True):
        judge(run, case, mine, case.settings["lr"], advice)
    ends = []
    for candidate in (optimizer_class, pytorchs):
        weight = first.starts[0].clone().requires_grad_()
        for _ in range(2):
            optimizer = candidate([weight], **first.settings)
            for target in (3.0, -2.0):
                optimizer.zero_grad()
                (weight - target).square().sum().backward()
                optimizer.step()
        ends.append(weight.detach())
    run.expect(f"{advice} A weight trained by one optimizer and then by a new one", *ends, rtol=1e-3, atol=1e-4)


def check(run):
    sgd = run.get("SGD")
    lr, momentum, decay = (round(random.uniform(*span), 2) for span in ((0.05, 0.3), (0.6, 0.85), (0.1, 0.4)))
    one, many = [(1,)], [(3, 2), (3, 2), (5,), (2, 1, 4)]
    attempt(run, sgd, trial(one, 2, lr=lr), lr)
    attempt(run, sgd, trial(one, 4, lr=lr, momentum=momentum), lr)
    attempt(run, sgd, trial(one, 2, lr=lr, weight_decay=decay), lr)
    attempt(run, sgd, trial(one, 3, lr=lr, momentum=momentum, weight_decay=decay), lr)
    attempt(run, sgd, trial(one, 3, lr=lr, momentum=momentum, nesterov=True), lr)
    attempt(run, sgd, trial(many, 6, lr, momentum, decay, True), lr, container=iter)
    gaps = {(0, 0), (2, 1), (3, 1)}
    advice = "A skipped parameter keeps its velocity, and the others still move."
    attempt(run, sgd, trial(one * 3, 5, lr, momentum, decay, missing=gaps), lr, advice, tuple)
    two_at_once(run, sgd, trial([(2,)], 3, lr=lr, momentum=momentum), trial([(2,)], 3, lr=0.02, momentum=0.4))
