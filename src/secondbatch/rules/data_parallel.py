"""`nn.DataParallel` is in use.

It drives every GPU from one Python process, copies the model to each on every forward pass, and gathers the
outputs on the first. PyTorch recommends `DistributedDataParallel`, even on one machine.

```python
model = DistributedDataParallel(model.to(rank), device_ids=[rank])  # launched with torchrun
```
"""

from secondbatch.core.events.data import DataParallelBuilt
from secondbatch.core.prose import counted
from secondbatch.rules._rule import Rule


class DataParallel(Rule):
    name = "data-parallel"
    severity = "advice"
    consequence = (
        "It scales poorly: the threads share one interpreter lock, and the first GPU does extra work and needs more "
        "memory."
    )
    fix = "Use DistributedDataParallel, with one process for each GPU."
    question = "What does your multi-GPU wrapper copy on each step, and what is the alternative?"
    answer = (
        "It replicates the model to every GPU on each forward pass, scatters the batch, and gathers outputs and "
        "gradients on GPU 0, all from threads of one process. DistributedDataParallel keeps a replica in each "
        "process and only all-reduces gradients, overlapped with backward."
    )

    def on_data_parallel_built(self, event: DataParallelBuilt) -> None:
        evidence = f"{event.model_name} is wrapped, and this machine gave it {counted(event.devices, 'GPU')}."
        self.report(event.site, "the model is wrapped in nn.DataParallel", evidence)
