import random
from functools import partial
from types import SimpleNamespace

import torch
from torch import nn

MISTAKES = {
    "There is no bias correction.": "uncorrected",
    "The first moment has no bias correction.": "m uncorrected",
    "The second moment has no bias correction.": "v uncorrected",
    "The step count in the bias correction stays at 1.": "stuck",
    "The step count in the bias correction is one too high.": "ahead",
    "The step count rises with every parameter, not once for each step.": "counts parameters",
    "The corrected moments are stored, so the correction compounds.": "compounds",
    "The moments are not kept between steps.": "forgets",
    "`eps` is inside the square root. Add it afterwards.": "eps inside",
    "`eps` is added before the second moment is corrected. Correct, take the root, then add it.": "eps early",
    "The given `eps` is ignored.": "no eps",
    "The second moment is used without its square root.": "no root",
    "The betas are swapped: the first is for the gradient, the second for its square.": "swapped",
    "The given `betas` are ignored.": "default betas",
    "The given `lr` is ignored.": "default lr",
}


class Variant(torch.optim.Optimizer):
    def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, *, flaw):
        super().__init__(params, {})
        self.flaw, self.steps, self.updates = flaw, 0, 0
        self.lr = 1e-3 if flaw == "default lr" else lr
        self.betas = {"swapped": betas[::-1], "default betas": (0.9, 0.999)}.get(flaw, betas)
        self.eps = 1e-8 if flaw == "no eps" else eps

    @torch.no_grad()
    def step(self):
        self.steps += 1
        for p in self.param_groups[0]["params"]:
            if p.grad is not None:
                p -= self.lr * self.direction(self.state[p], p.grad)

    def direction(self, state, grad):
        flaw, (beta1, beta2) = self.flaw, self.betas
        self.updates += 1
        t = state["t"] = state.get("t", 0) + 1
        t = {"stuck": 1, "ahead": t + 1, "counts parameters": self.updates, "one count": self.steps}.get(flaw, t)
        m = beta1 * state.get("m", 0) + (1 - beta1) * grad
        v = beta2 * state.get("v", 0) + (1 - beta2) * grad**2
        m_hat = m if flaw in ("uncorrected", "m uncorrected") else m / (1 - beta1**t)
        v_hat = v if flaw in ("uncorrected", "v uncorrected") else v / (1 - beta2**t)
        state["m"], state["v"] = {"compounds": (m_hat, v_hat), "forgets": (0, 0)}.get(flaw, (m, v))
        divisors = {
            "eps inside": (v_hat + self.eps).sqrt(),
            "eps early": (v.sqrt() + self.eps) / (1 - beta2**t) ** 0.5,
            "no root": v_hat + self.eps,
        }
        return m_hat / divisors.get(flaw, v_hat.sqrt() + self.eps)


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
    lines = [f"Adam({', '.join(['params', *settings])})"]
    for index, start in enumerate(case.starts):
        if start.numel() == 1:
            gradients = ", ".join(
                "None" if row[index] is None else f"{row[index].item():.4g}" for row in case.gradients
            )
            lines.append(f"parameter {index} starts at {start.item():.4g}; its gradients are {gradients}")
        else:
            lines.append(f"parameter {index} has shape {tuple(start.shape)}")
    run.note("Smallest failing input", "\n".join(lines))


def judge(run, case, mine, lr, advice="", allowed=None):
    right, tolerance = list(moves(torch.optim.Adam, case)), 3e-4 * lr
    if allowed:  # whichever of the two right ways it follows for longer
        right = max(
            right, list(moves(allowed, case)), key=lambda way: first_difference(mine, way, tolerance) or (len(way),)
        )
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


def attempt(run, optimizer_class, case, lr, advice="", container=list, allowed=None):
    try:
        mine = list(moves(optimizer_class, case, container, run))
    except Exception:
        describe(run, case)
        raise
    judge(run, case, mine, lr, advice, allowed)


def two_at_once(run, optimizer_class, first, second):
    """Each must keep its own state, also when another has worked on the same tensors."""
    advice = "Two optimizers share their state or their settings."
    pairs = list(zip(moves(optimizer_class, first), moves(optimizer_class, second), strict=True))
    for case, mine in zip((first, second), zip(*pairs, strict=True), strict=True):
        judge(run, case, mine, case.settings["lr"], advice)
    ends = []
    for candidate in (optimizer_class, torch.optim.Adam):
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
    adam = run.get("Adam")
    spans = (0.05, 0.3), (0.6, 0.75), (0.8, 0.88), (0.1, 0.4)
    lr, beta1, beta2, eps = (round(random.uniform(*span), 2) for span in spans)
    given = {"lr": lr, "betas": (beta1, beta2), "eps": eps}
    one, many = [(1,)], [(3, 2), (3, 2), (5,), (2, 1, 4)]
    tiny = trial(one, 3, **given)
    tiny.gradients = [[torch.tensor([value])] for value in (0.5, -2.0, 0.25)]
    attempt(run, adam, tiny, lr)
    advice = "It is right for one number, but every element of every parameter needs its own averages."
    attempt(run, adam, trial(many, 3, **given), lr, advice)
    attempt(run, adam, trial(many[1:3], 6, *given.values()), lr, container=lambda params: (p for p in params))

    # Weights near zero keep these small moves clear of rounding. Only gradients as small as eps reveal it.
    attempt(run, adam, trial([(7,)], 1, spread=1e-3), 1e-3, "The default `lr` or `eps` is not PyTorch's.")
    attempt(
        run, adam, trial([(7,)], 2, size=1e-8, lr=lr, betas=(beta1, beta2)), lr, "The default `eps` is not PyTorch's."
    )
    attempt(
        run,
        adam,
        trial([(7,)], 12, size=30.0, spread=1e-3),
        1e-3,
        "It goes wrong with the default `betas`: are they PyTorch's?",
    )

    gaps = {(0, 1), (1, 1), (2, 2), (3, 2), *((step, 0) for step in range(6))}
    advice = "A skipped parameter keeps its averages, and the others still move."
    attempt(run, adam, trial(one * 4, 6, missing=gaps, **given), lr, advice, tuple, partial(Variant, flaw="one count"))
    two_at_once(run, adam, trial([(2,)], 2, **given), trial([(2,)], 2, lr=0.02, betas=(0.3, 0.5), eps=1e-3))
