"""The record of a run: what the observer reports and the rules read. No event holds a tensor."""

from dataclasses import dataclass, field
from enum import Enum, auto

from secondbatch.core.sites import Site

# The things that events speak of. Each is compared by identity.


@dataclass(eq=False, slots=True)
class Parameter:
    """A leaf tensor that can receive a gradient."""

    name: str
    is_weight: bool  # an nn.Parameter or in an optimizer, as against an input that requires grad


@dataclass(eq=False, slots=True)
class Model:
    name: str
    parameters: frozenset[Parameter]  # those that require grad
    partly_frozen: bool


@dataclass(eq=False, slots=True)
class Optimizer:
    name: str
    parameters: frozenset[Parameter]
    created_at: Site | None  # None when it was built before watching began


@dataclass(eq=False, slots=True)
class Route:
    """One way in which a model gets called: the same stack, modes and dataset every time."""

    stack: tuple[Site, ...]
    training: bool
    grad_enabled: bool

    @property
    def site(self) -> Site:
        return self.stack[0]


@dataclass(eq=False, slots=True)
class Pass:
    """One iteration over a DataLoader."""

    dataset: int
    length: int | None
    batches_drawn: int = 0
    ended_loop: bool = False  # it ran out at a `for` of the user's, not inside an endless stream
    cut_short: bool = False  # `check` ended it early, to save time


@dataclass(slots=True)
class Layer:
    """A dropout or batch-norm layer, as it ran in one forward pass."""

    name: str
    training: bool
    passes_gradient: bool
    switched_at: Site | None = None
    evaluated_since_switch: bool = False


@dataclass(eq=False, slots=True)
class Cut:
    """The operation at which a value left the autograd graph."""

    site: Site
    operation: str


@dataclass(slots=True)
class Witness:
    """One entry of a gradient, read before, during and after a backward that added to it."""

    parameter: Parameter
    index: tuple[int, ...]
    before: float
    own: float
    after: float


@dataclass(slots=True)
class GraphSize:
    nodes: int
    saved_bytes: int


# Events.


@dataclass(eq=False, slots=True)
class Event:
    pass


@dataclass(eq=False, slots=True)
class Forward(Event):
    """An outermost call of a model. `fingerprint` and `graph` are measured on early calls only."""

    route: Route
    model: Model
    builds_graph: bool
    layers: tuple[Layer, ...]
    fingerprint: float | None
    graph: GraphSize | None


@dataclass(eq=False, slots=True)
class DirectForward(Event):
    site: Site
    model_name: str
    hooks_skipped: int


@dataclass(eq=False, slots=True)
class Backward(Event):
    """A backward pass that added to `.grad`."""

    stack: tuple[Site, ...]
    parameters: tuple[Parameter, ...]  # nearest the input first
    forwards: tuple[Forward, ...]  # in the order in which they ran
    loader_pass: Pass | None
    inside_step: bool
    scale: float | None  # the constant by which the whole loss was multiplied
    mean_weights: tuple[float, ...]  # the final weight of each term that is a mean over the batch
    norm: float = 0.0  # of the whole gradient, afterwards
    carried: dict[Parameter, float] = field(default_factory=dict)  # norms of what it added to
    witness: Witness | None = None

    @property
    def site(self) -> Site:
        return self.stack[0]


@dataclass(eq=False, slots=True)
class GraphUsed(Event):
    """`torch.autograd.grad` went through these forward passes, or a backward that raised did."""

    forwards: tuple[Forward, ...]


@dataclass(eq=False, slots=True)
class LossWithoutWeights(Event):
    """Backward was called on a loss that depends on no weight."""

    site: Site
    raised: bool
    cut: Cut | None


@dataclass(eq=False, slots=True)
class ConstantTerm(Event):
    """A number that came from the model, but has no graph, was added to a loss."""

    site: Site
    cut: Cut
    value: float


@dataclass(eq=False, slots=True)
class GradientsCleared(Event):
    parameters: tuple[Parameter, ...]
    site: Site | None
    were_read: bool


@dataclass(eq=False, slots=True)
class GradientsEdited(Event):
    """Gradients were changed by something other than a backward."""

    parameters: tuple[Parameter, ...]
    factor: float | None  # set when all were multiplied by one number
    replaced: bool
    by_clipping: bool


@dataclass(eq=False, slots=True)
class WeightsEdited(Event):
    """Weights were changed outside any optimizer, by code that had read their gradients."""

    parameters: tuple[Parameter, ...]
    site: Site | None


@dataclass(eq=False, slots=True)
class OptimizerSeen(Event):
    optimizer: Optimizer


@dataclass(eq=False, slots=True)
class Step(Event):
    optimizer: Optimizer
    site: Site
    with_gradient: tuple[Parameter, ...]


@dataclass(eq=False, slots=True)
class PassStarted(Event):
    loader_pass: Pass


class Use(Enum):
    TRAINED_ON = auto()  # reached a loss that was backpropagated
    SCORED = auto()  # compared with other data
    READ_OUT = auto()  # turned into Python or NumPy values
    SPREAD = auto()  # its variance was taken


@dataclass(eq=False, slots=True)
class OutputUsed(Event):
    """What became of a route's outputs; sent once for each use."""

    route: Route
    use: Use


@dataclass(eq=False, slots=True)
class ProbabilitiesAsLogits(Event):
    site: Site
    operation: str
    shape: tuple[int, ...]
    smallest: float
    largest: float
    classes: int
    softmax_at: Site | None


@dataclass(eq=False, slots=True)
class GraphsAlive(Event):
    """The graphs of earlier steps are still in memory."""

    site: Site
    steps: int
    graphs: int
    each: GraphSize
    kept_at: Site | None
