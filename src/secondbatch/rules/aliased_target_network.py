"""What is used as a frozen copy is the live model.

`target = model` makes a second name, and `copy.copy` a second shell round the same layers. The target then moves
with every step, and syncing it does nothing.

```python
target = copy.deepcopy(model)
```

The run gives it away when it syncs the two: a model is loaded with its own state, or its weights are averaged with
themselves. An alias that is never synced looks like self-training, and is not reported.

**Stays quiet** for networks that share only a trunk, and for a state dict that is edited and loaded back.
"""

from secondbatch.core.events.checkpoints import LiveStateUsed
from secondbatch.core.events.updates import BlendedWithItself, Step
from secondbatch.core.prose import counted
from secondbatch.core.sites import Site
from secondbatch.rules._rule import Rule


class AliasedTargetNetwork(Rule):
    name = "aliased-target-network"
    severity = "error"
    consequence = (
        "The target moves with every update, so the model chases its own predictions, and an average of weights is "
        "no average."
    )
    fix = "Make the copy with copy.deepcopy(model), or build a second model and load the state into it."
    question = "After one optimizer step, how does your target network differ from the online one?"
    answer = (
        "It does not: they are the same tensors under two names. Assignment copies a reference, so the target "
        "changes with every step, and the sync copies the weights onto themselves. A target needs storage of its "
        "own, from deepcopy."
    )

    def __init__(self) -> None:
        super().__init__()
        self._loads: dict[Site, LiveStateUsed] = {}

    def on_live_state_used(self, event: LiveStateUsed) -> None:
        if event.into_itself and not event.updates_since:
            self._loads[event.site] = event

    def on_step(self, step: Step) -> None:
        # With no training after it, this was a restore and not a sync.
        for event in self._loads.values():
            evidence = f"All {event.tensors} tensors that were loaded shared their memory with their destination."
            self.report(event.site, "a model is synced with itself", evidence)
        self._loads = {}

    def on_blended_with_itself(self, event: BlendedWithItself) -> None:
        evidence = f"All {counted(event.tensors, 'weight tensor')} on this line were {event.operation} into themselves."
        self.report(event.site, "a model is synced with itself", evidence)
