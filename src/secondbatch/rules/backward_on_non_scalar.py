"""`backward()` is called on a tensor with more than one element.

A gradient is that of one number. With `reduction="none"`, or a hand-written loss, the reduction is left to you.

```python
(criterion(outputs, y) * weights).mean().backward()
```
"""

from secondbatch.rules._crashes import CrashRule


class BackwardOnNonScalar(CrashRule):
    name = "backward-on-non-scalar"
    severity = "error"
    consequence = "The script stops here."
    fix = "Reduce the loss with mean() or sum() before backward()."
    question = "What is the shape of your loss, and what does backward() start from?"
    answer = (
        "It has one entry for each sample. Backward computes a vector-Jacobian product, and can only assume the "
        "starting vector, 1, for a scalar. Reduce with mean or sum, or pass that vector as the gradient argument."
    )
    message = "backward() is called on a loss that is not a scalar"
    pattern = r"implicitly created only for scalar outputs"
