"""Areas and concepts. Their ids are permanent."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Area:
    id: str
    title: str
    concepts: tuple[str, ...]


def _area(area_id: str, title: str, concepts: str) -> tuple[str, Area]:
    return area_id, Area(area_id, title, tuple(concepts.split()))


AREAS = dict(
    [
        _area(
            "loop",
            "The training loop",
            """loop-order zero-grad train-eval dropout-scaling loss-item logits class-targets class-weights
            binary-loss loss-broadcast accumulation adam-defaults weight-decay freezing""",
        ),
        _area(
            "autograd",
            "Tensors and autograd",
            """dynamic-graph grads-accumulate detach no-grad leaf-tensors backward-twice backward-non-scalar
            inplace-ops create-graph custom-function non-differentiable view-contiguous cat-stack""",
        ),
        _area(
            "modules",
            "Modules and data",
            """module-list call-hooks buffers state-dict flatten-size parameter-count dataset-loader loader-workers
            collate packed-sequences shuffling image-tensors""",
        ),
        _area(
            "debugging",
            "Debugging",
            "device-mismatch dtype-mismatch shape-errors out-of-memory eval-memory module-prefix unsafe-load",
        ),
        _area(
            "performance",
            "Speed and scale",
            """autocast grad-scaler ddp-allreduce ddp-vs-dp ddp-unused sharding compile channels-last checkpointing
            profiling serving""",
        ),
        _area(
            "models",
            "Deep learning",
            """activations initialisation normalisation convolution optimisation generalisation attention
            fine-tuning decoding""",
        ),
        _area("judgement", "Judgement", "framework-choice own-project"),
    ]
)

AREA_OF = {concept: area.id for area in AREAS.values() for concept in area.concepts}

# These have no right answer, so only open questions teach them.
OPEN_ONLY_AREA = "judgement"
