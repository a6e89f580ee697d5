import random
from functools import partial

import torch
import torch.nn.functional as F


def call_with(run, module, parameters, *inputs):
    """Runs the learner's module on the case's parameters, in place of its own."""
    own = dict(module.named_parameters(remove_duplicate=False))
    for name, value in parameters.items():
        if name not in own or not own[name].requires_grad:
            run.fail(f"The module has no trainable parameter `{name}`. Use the names in the statement.")
        run.expect(f"The shape of `{name}`", tuple(own[name].shape), tuple(value.shape))
    asked_for = {id(own[name]) for name in parameters}
    if len(asked_for) < len(parameters):
        run.fail("Two of the layers share a parameter. Each needs its own.")
    if extra := [name for name, value in own.items() if id(value) not in asked_for]:
        run.fail(f"The module has a parameter that the statement does not ask for: `{extra[0]}`.")
    return torch.func.functional_call(module, parameters, inputs)


def reference(x, parameters, combine=lambda gate, up: F.silu(gate) * up):
    hidden = combine(F.linear(x, parameters["gate_proj.weight"]), F.linear(x, parameters["up_proj.weight"]))
    return F.linear(hidden, parameters["down_proj.weight"])


SLIPS = {
    "The activation is on `up_proj`; it belongs on `gate_proj`.": lambda gate, up: gate * F.silu(up),
    "The gate is a plain sigmoid, but SiLU is `z * sigmoid(z)`.": lambda gate, up: gate.sigmoid() * up,
    "The activation is GELU, not SiLU.": lambda gate, up: F.gelu(gate) * up,
    "The activation is applied to the product, not to the gate alone.": lambda gate, up: F.silu(gate * up),
    "Both paths go through the activation; only the gate should.": lambda gate, up: F.silu(gate) * F.silu(up),
    "The two paths are added, not multiplied.": lambda gate, up: F.silu(gate) + up,
}


def case(lead, d_model, d_hidden):
    shapes = {"gate_proj": (d_hidden, d_model), "up_proj": (d_hidden, d_model), "down_proj": (d_model, d_hidden)}
    parameters = {f"{name}.weight": torch.randn(shape, requires_grad=True) for name, shape in shapes.items()}
    return {"x": torch.randn(*lead, d_model, requires_grad=True), "parameters": parameters}


def check(run):
    build = run.get("SwiGLU", arguments=2)

    def forward(x, parameters):
        return call_with(run, build(x.size(-1), len(parameters["up_proj.weight"])), parameters, x)

    batch, length, d_model, d_hidden = random.sample(range(3, 10), 4)
    cases = [
        case((1,), 2, 3),
        case((), d_hidden, d_model),
        case((batch,), 3, 1),
        case((batch, length), d_model, d_hidden),
    ]
    run.compare(
        forward,
        reference,
        cases,
        {sentence: partial(reference, combine=slip) for sentence, slip in SLIPS.items()},
        atol=1e-4,
    )
