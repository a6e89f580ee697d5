"""Clipping or an optimizer is handed an iterator that is already used up.

`model.parameters()` is a generator, and so is good for one use. Stored in a variable and given to the optimizer,
it is empty for whoever comes next. The same goes for `filter` and `itertools.chain`.

```python
parameters = list(model.parameters())  # a list can be used again
optimizer = torch.optim.SGD(parameters, lr=0.1)
torch.nn.utils.clip_grad_norm_(parameters, 1.0)
```

**Stays quiet** for lists, and for an iterator that is made afresh for each use.
"""

from secondbatch.core.events.gradients import IteratorSpent
from secondbatch.rules._rule import Rule


class ExhaustedParameterIterator(Rule):
    name = "exhausted-parameter-iterator"
    severity = "error"
    consequence = "The call gets no parameters, so nothing is clipped, or nothing in that group is trained."
    fix = "Store list(model.parameters()), or call model.parameters() again for each use."
    question = (
        "What kind of object does model.parameters() return, and what do you get the second time you loop over it?"
    )
    answer = (
        "A generator, which can be consumed once. The first user, usually the optimizer, empties it; after that it "
        "yields nothing, so clipping sees no gradients and returns a norm of zero. Make it a list, or call "
        "parameters() again."
    )
    explains = ("unoptimized-parameters", "step-without-gradients")

    def on_iterator_spent(self, event: IteratorSpent) -> None:
        self.report(
            event.site,
            f"{event.receiver} is given an iterator that is already used up",
            f"An earlier use had run the iterator to its end, so it gave {event.receiver} 0 parameters.",
        )
