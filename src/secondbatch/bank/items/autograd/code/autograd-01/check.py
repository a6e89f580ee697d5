"""Runs short programs twice, on the learner's nodes and on PyTorch's tensors, and compares every named value."""

import contextlib
import numbers
import random
import traceback

import numpy as np
import torch

EXAMPLE = "a = Node(2.0); b = Node(-3.0); c = a * b; d = c + a; e = 0.5 * d"
FORMS = ["{a} + {b}", "{a} * {b}", "{a} * {b} + 0.5", "-2 * {a} + {b}", "(1.5 + {a}) * {b} * 0.25"]


def attempt(line, names):
    """The line's error, if it is one that the learner's own code did not raise."""
    try:
        exec(line, names)
    except Exception as error:
        if traceback.extract_tb(error.__traceback__)[-1].filename != "<string>":
            raise
        return f"`{line}` raised {type(error).__name__}: {error}."
    return None


def draw(run):
    """Comes first and forgives everything, so that a half-right engine still gets its picture."""
    names, inputs = {"Node": run.get("Node")}, {}
    lines = EXAMPLE.split("; ")
    run.note("The graph that is drawn", "\n".join(lines))
    with contextlib.suppress(Exception):
        for line in lines:
            exec(line, names)
    nodes = {name: node for name, node in names.items() if hasattr(node, "data")}
    if not nodes:
        return
    found = list(nodes.values())[-1:]
    with contextlib.suppress(Exception):
        for node in found:
            if id(node) not in inputs:
                inputs[id(node)] = list(getattr(node, "parents", ()))
                found += inputs[id(node)]

    def describe(node):
        name = next((name for name, known in nodes.items() if known is node), "")
        label = " = ".join(filter(None, [name, str(getattr(node, "op", "") or "")])) or "constant"
        return label, getattr(node, "data", node), getattr(node, "grad", None), inputs.get(id(node), ())

    with contextlib.suppress(Exception):
        run.graph(found[0], describe)


def agree(run, label, actual, expected):
    if isinstance(actual, torch.Tensor):
        run.fail(f"{label} is a PyTorch tensor. Use plain Python and NumPy only.")
    if not isinstance(actual, numbers.Real | np.ndarray):
        run.fail(f"{label} should hold numbers, but it is a {type(actual).__name__}.")
    actual, expected = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
    if actual.shape != expected.shape or not (abs(actual - expected) <= 1e-8 + 1e-6 * abs(expected)).all():
        run.expect(label, torch.tensor(actual), torch.tensor(expected), rtol=1e-6, atol=1e-8)


@contextlib.contextmanager
def testing(run, program, advice=""):
    """Shows the program if it fails, with the advice that an error's own message lacks."""
    try:
        yield
    except BaseException as error:
        run.note("Smallest failing input", program.replace("; ", "\n"))
        if advice and isinstance(error, Exception):
            run.note("What it tests", advice)
        raise


def tensor(value, **options):
    return torch.tensor(value, dtype=torch.float64, **options)


def on_pytorch(lines):
    names = {"Node": lambda value: tensor(value, requires_grad=True)}
    for line in lines:
        exec(line, names)
    return {name: value for name, value in names.items() if isinstance(value, torch.Tensor)}


def compare(run, program, advice=""):
    names, lines = {"Node": run.get("Node")}, program.split("; ")
    right = on_pytorch(lines)
    with testing(run, program, advice):
        for line in lines:
            if error := attempt(line, names):
                run.fail(error)
            name = line.partition(" = ")[0]
            if name in right and not isinstance(names[name], names["Node"]):
                run.fail(f"`{line}` should give a Node, but gives a {type(names[name]).__name__}. {advice}".strip())
        for name, value in right.items():
            agree(run, f"`{name}.data`", getattr(names[name], "data", None), value.detach())
        for name, value in reversed(right.items()):
            agree(run, f"`{name}.grad`", getattr(names[name], "grad", None), torch.zeros_like(value))
    return names


def random_program(size):
    lines = [f"a{i} = Node({random.uniform(-1.5, 1.5)})" for i in range(3)]
    for i in range(3, 3 + size):
        lines.append(f"a{i} = " + random.choice(FORMS).format(a=f"a{i - 1}", b=f"a{random.randrange(i)}"))
    return "; ".join(lines)


def is_leaf(node):
    return not node.parents and not node.op


def recording(run):
    names = compare(
        run, "a = Node(2.0); b = Node(-3); c = a + b; d = c * a; e = a * a; f = a + 5; g = 0.5 * b; h = 1 + b * 4"
    )
    a, b, c, d, e, f, g = (names[name] for name in "abcdefg")
    for node in (a, c, d):
        if not (isinstance(getattr(node, "parents", None), tuple | list) and hasattr(node, "op")):
            run.fail("Every node needs `.op`, and `.parents` as a tuple or a list: a set loses order and repeats.")
    if not (is_leaf(a) and is_leaf(b)):
        run.fail("A leaf has no parents and an empty `.op`, also after it has been used.")
    for text, node, parents in (("a + b", c, (a, b)), ("c * a", d, (c, a)), ("a * a", e, (a, a))):
        if list(map(id, node.parents)) != list(map(id, parents)):
            run.fail(f"The parents of `{text}` should be the two operands themselves, left then right.")
        run.expect(f"The `.op` of `{text}`", node.op, text[2])
    for text, node, operand, number, op in (("a + 5", f, a, 5, "+"), ("0.5 * b", g, b, 0.5, "*")):
        others = [parent for parent in node.parents if parent is not operand]
        if (
            len(node.parents) != 2
            or len(others) != 1
            or not isinstance(others[0], names["Node"])
            or not is_leaf(others[0])
        ):
            run.fail(f"`{text}` should have two parents: the node, and the number as a new leaf.")
        agree(run, f"The constant in `{text}`", others[0].data, number)
        run.expect(f"The `.op` of `{text}`", node.op, op)


def check(run):
    draw(run)
    recording(run)
    for size in (2, 3, 4):
        compare(run, random_program(size))
