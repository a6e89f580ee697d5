"""Runs short programs twice, on the learner's nodes and on PyTorch's tensors, and compares every named value."""

import contextlib
import numbers
import random
import re
import sys
import traceback

import numpy as np
import torch

EXAMPLE = "a = Node([[1.0, 2.0]]); b = Node([[0.5, -1.0], [2.0, 0.0]]); c = a @ b; d = c.relu(); e = d.sum()"
FORMS = ["{a} + {b}", "{a} * {b}", "{a} - 2 * {b}", "-{a} * {b}", "{a} / ({b} ** 2 + 0.5)", "({a} * {b}).tanh()"]
FORMS += ["({a} ** 2 + 1).log() + {b}", "(0.3 - {a}).relu() + {b}", "{a}.tanh().exp() - {b}"]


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
    with contextlib.suppress(Exception):
        found[0].backward()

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


def execute(run, program):
    names = {"Node": run.get("Node")}
    with testing(run, program):
        for line in program.split("; "):
            if error := attempt(line, names):
                run.fail(error)
    return names


def tensor(value, **options):
    return torch.tensor(value, dtype=torch.float64, **options)


def on_pytorch(lines):
    names = {"Node": lambda value: tensor(value, requires_grad=True), "array": tensor}
    for line in lines:
        if cleared := re.fullmatch(r"(\w+)\.zero_grad\(\)", line):
            names[cleared[1]].grad = None
        else:  # every pass keeps its graph here; freeing is no part of the comparison
            exec(re.sub(r"backward\((k?).*", lambda call: f"backward({call[1] or None}, True)", line), names)
        if made := re.match(r"([a-j]\d*) = ", line):
            names[made[1]].retain_grad()
    return {name: value for name, value in names.items() if isinstance(value, torch.Tensor)}


def compare(run, program, advice=""):
    """Names from `a` to `j` are nodes, and `k` is a plain array."""
    names, lines = {"Node": run.get("Node"), "array": np.array}, program.split("; ")
    right = on_pytorch(lines)
    with testing(run, program, advice):
        for line in lines:
            if error := attempt(line, names):
                run.fail(error)
            name = line.partition(" = ")[0]
            if name in right and name != "k" and not isinstance(names[name], names["Node"]):
                run.fail(f"`{line}` should give a Node, but gives a {type(names[name]).__name__}. {advice}".strip())
        if "k" in right:
            agree(run, "An array that you were given has changed. `k`", names["k"], right.pop("k"))
        for name, value in right.items():
            agree(run, f"`{name}.data`", getattr(names[name], "data", None), value.detach())
        for name, value in reversed(right.items()):
            grad = torch.zeros_like(value) if value.grad is None else value.grad
            agree(run, f"{advice} `{name}.grad`".strip(), getattr(names[name], "grad", None), grad)
    return names


def numbers_of(*shape):
    return np.random.uniform(-1.5, 1.5, shape).round(5).tolist()


def random_program(size, shapes=((), (), ())):
    lines = [f"a{i} = Node({numbers_of(*shape)})" for i, shape in enumerate(shapes)]
    values = on_pytorch(lines)
    while (i := len(lines)) < 3 + size:
        form = random.choice(FORMS).format(a=f"a{i - 1}", b=f"a{random.randrange(i)}")
        value = eval(form, dict(values))
        # Moderate values keep rounding out of the comparison, and none may lie on ReLU's corner.
        if value.abs().max() < 8 and (value - 0.3).abs().min() > 1e-9:
            values[f"a{i}"] = value
            lines.append(f"a{i} = {form}")
    return "; ".join([*lines, f"k = array({numbers_of(*value.shape)})", f"a{i - 1}.backward(k)"])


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


def local_derivatives(run):
    x, y, grad = (round(random.uniform(low, low + 0.8), 2) for low in (1.1, -3, 3))
    for form in ("a", "a + b", "a * b", "a * a", "(a + b) * b", "3 * a", "a * 0", "2 + a"):
        program = f"a = Node({x}); b = Node({y}); c = {form}; result = c.input_grads({grad})"
        names = execute(run, program)
        node, result = names["c"], names["result"]
        with testing(run, program):
            if not isinstance(result, tuple | list) or len(result) != len(node.parents):
                run.fail(
                    f"For `{form}`, `input_grads` should return a tuple of {len(node.parents)}: one for each parent."
                )
            if not node.parents:
                continue
            left, right = inputs = [tensor(float(parent.data), requires_grad=True) for parent in node.parents]
            expected = torch.autograd.grad(left + right if node.op == "+" else left * right, inputs, tensor(grad))
            rule = (
                "A sum hands `grad` on unchanged." if node.op == "+" else "A factor gets `grad` times the other factor."
            )
            for index, share in enumerate(expected):
                agree(run, f"{rule} For `{form}`, gradient {index + 1}", result[index], share)
            for touched in (node, *node.parents):
                agree(run, "`input_grads` must change nothing, but a `.grad`", touched.grad, 0)


@contextlib.contextmanager
def shallow_stack(run):
    limit, depth = sys.getrecursionlimit(), len(list(traceback.walk_stack(None)))
    sys.setrecursionlimit(depth + 80)
    try:
        yield
    except RecursionError:
        run.fail("A long chain of operations overflows Python's stack. Walk the graph with a stack of your own.")
    finally:
        sys.setrecursionlimit(limit)


def expect_order(run, root):
    order = list(run.get("topological_order", arguments=1)(root))
    places = {id(node): place for place, node in enumerate(order)}
    if len(places) < len(order):
        run.fail("`topological_order` lists a node twice. Remember which nodes you have seen.")
    if not order or order[-1] is not root:
        run.fail("`topological_order` must end with the root: inputs come first.")
    used = {id(parent) for node in order for parent in node.parents}
    if used | {id(root)} != places.keys():
        run.fail("`topological_order` must list exactly the root and the nodes that it was computed from.")
    if any(places[id(parent)] > places[id(node)] for node in order for parent in node.parents):
        run.fail("`topological_order` lists a node before one of its parents. List it only when they all are.")


def ordering(run):
    start = "a = Node(2.0); b = Node(2.0); c = a * b; d = c + 1; "
    for end in ("e = a", "e = d * c", "e = c * d", "e = c + (a + d * d) * (c + b)"):
        root = execute(run, start + end)["e"]
        with testing(run, start + end + "; topological_order(e)"):
            expect_order(run, root)
    compare(run, "a = Node(2.0); a.backward()", "The root's own gradient is 1.")
    compare(run, "a = Node(2.0); b = Node(-3.0); c = a * b; c.backward()", "Start the root at 1.")
    advice = "A node passes its gradient on only after it has received it: go from the root to the leaves."
    compare(run, "a = Node(2.0); b = a * 3; c = b + 1; d = c * 5; e = d * 7; d.backward()", advice)

    leaf = node = run.get("Node")(1.0)
    with testing(run, "a = node = Node(1.0); 90 times: node = node * 1.01; node.backward()"), shallow_stack(run):
        for _ in range(90):
            node = node * 1.01
        node.backward()
        agree(run, "`a.grad` at the start of a long chain", leaf.grad, 1.01**90)


def accumulation(run):
    start = "a = Node(2.0); b = a * 3; c = b * 5; "
    programs = {
        "a = Node(3.0); b = a * a; b.backward()": "A node that is used twice gets the sum of both shares.",
        start + "d = b * c + b; d.backward()": "A node must have all of its shares before it passes any on.",
        start + "d = a * 7; c.backward(); d.backward()": "A second backward adds to `.grad`.",
        start + "c.backward(); c.backward()": "Each pass adds its share, and passes on only that.",
        start + "d = b * 7; c.backward(); d.backward()": "Old gradients must not travel again.",
        start + "c.backward(); b.zero_grad(); c.backward()": "`zero_grad` clears that one node.",
    }
    for program, advice in programs.items():
        compare(run, program, advice)
    leaf = node = run.get("Node")(1.0)
    for _ in range(32):  # 2**32 paths, but few nodes
        node = node + node
    node.backward()
    agree(run, "The gradient after 32 rounds of `x = x + x`", leaf.grad, 2.0**32)


def operations(run):
    rules = {
        "-a": "The slope of -a is -1.",
        "a - b": "What is subtracted gets minus the gradient.",
        "(5 - a) * (b - 2)": "`5 - a` is not `a - 5`.",
        "a / b": "In a / b, the slopes are 1 / b and -a / b**2.",
        "3 / a + b / 4": "`3 / a` is not `a / 3`.",
        "b ** 3 + a ** -0.5": "The slope of a**n is n * a**(n - 1).",
        "(a - a) ** 2": "A square has the slope 0 at 0, so do not divide by the base.",
        "b.exp()": "The slope of exp is its own value.",
        "a.log()": "The slope of log is 1 / a.",
        "b.tanh()": "The slope of tanh is 1 - tanh(a)**2.",
        "a.relu() + b.relu()": "ReLU passes the gradient where its input is positive.",
        "(a - 0.75).relu()": "ReLU's slope at exactly 0 is 0.",
    }
    for form, rule in rules.items():
        program = f"a = Node(0.75); b = Node(-1.25); c = ({form}) * -3; c.backward()"
        compare(run, program, f"{rule} Multiply the slope by the gradient that arrives.")


def on_arrays(run, form, shapes, advice):
    lines = [f"{name} = Node({numbers_of(*shape)})" for name, shape in zip("ab", shapes, strict=False)] + [
        f"c = {form}"
    ]
    seed = numbers_of(*on_pytorch(lines)["c"].shape)
    compare(run, "; ".join([*lines, f"k = array({seed})", "c.backward(k)"]), advice)


def refuses(run, program, line, complaint):
    names = execute(run, program)
    with testing(run, f"{program}; {line}"):
        try:
            exec(line, names)
        except RuntimeError:
            return
        run.fail(f"`{line}` should raise RuntimeError. {complaint}")


def broadcasting(run):
    compare(run, "a = Node([1, 2]); b = a ** -1", "Convert data to floats, and start `.grad` as zeros of its shape.")
    on_arrays(run, "a * b", [(2,), (2,)], "Start from the gradient that `backward` is given.")
    on_arrays(run, "a + b", [(3, 2), (2,)], "Sum the gradient over the leading axes that broadcasting added.")
    on_arrays(
        run, "a * b", [(3, 1), (1, 2)], "Sum the gradient over the axes of size 1 that were stretched, and keep them."
    )
    on_arrays(run, "(a - b) / (b * b + 1)", [(), (2, 1, 3)], "Every operation with two inputs can broadcast either.")
    on_arrays(
        run, "a.relu() * b.exp() + (a * a + 1).log().tanh()", [(3, 1), (2, 2, 1, 3)], "Undo both kinds of broadcasting."
    )
    start = "a = Node([1.0, 2.0]); b = Node([3.0, 5.0]); k = array([0.5, -2.0]); "
    compare(
        run,
        start + "c = k * a; d = k - b; e = (k / c + (k + d)) * k; e.backward(k)",
        "Set `__array_ufunc__ = None` on the class.",
    )
    program = start + "c = a + b; d = c + a; d.backward(k); d.backward(k); b.zero_grad()"
    compare(run, program, "Gradients must not share memory, and a cleared one keeps its shape.")
    refuses(run, "a = Node([1.0, 2.0]); b = a * 2", "b.backward()", "Only a scalar can start without a gradient.")


def matrices(run):
    advice = "For c = a @ b, a gets grad @ b.T and b gets a.T @ grad."
    on_arrays(run, "a @ b", [(2, 2), (2, 2)], advice)
    on_arrays(run, "a @ b", [(1, 3), (3, 2)], advice)
    advice = "With batches, swap only the last two axes, and then undo the broadcasting."
    on_arrays(run, "a @ b", [(2, 3, 4), (4, 5)], advice)
    on_arrays(run, "a @ b", [(2, 1, 4, 2), (3, 2, 1)], advice)
    compare(
        run, "a = Node([[1.0, 2.0], [3.0, 5.0]]); k = array([[0.5, -2.0], [1.5, 4.0]]); b = k @ a @ k; b.backward(k)"
    )
    compare(run, "a = Node([[1.0, 2.0]]); b = a.sum() * 3; b.backward()", "Every term gets the gradient of its sum.")
    advice = "Put the summed axis back before you spread the gradient along it."
    on_arrays(run, "a.sum(axis=1) * a.sum(axis=0)", [(2, 2)], advice)
    on_arrays(run, "a.sum(axis=-2, keepdims=True) * b.sum(axis=None, keepdims=True)", [(2, 3, 4), (2, 1)], advice)
    advice = "A mean divides by the number of terms in each sum."
    on_arrays(run, "a.mean(axis=-1) * a.mean()", [(2, 3, 4)], advice)
    on_arrays(run, "a.mean(axis=0, keepdims=True) * b.mean(axis=0)", [(2, 3), (4, 1)], advice)


def check(run):
    draw(run)
    recording(run)
    local_derivatives(run)
    ordering(run)
    accumulation(run)
    operations(run)
    broadcasting(run)
    matrices(run)
    rows, columns = random.sample(range(2, 5), 2)
    compare(run, random_program(5, [(rows, 1), (columns,), (2, 1, columns)]))
    for _ in range(2):
        form = random.choice(FORMS).format(a="(a @ b)", b=f"(a @ b).mean(axis={random.randint(-3, 2)}, keepdims=True)")
        on_arrays(run, f"({form}).sum(axis={random.randint(-3, 2)})", [(5, rows, 2), (2, columns)], "")
