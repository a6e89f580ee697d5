"""Gives a check a device other than the CPU, and tells the learner which."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from secondbatch.grading.inside.kit import Run
from secondbatch.grading.inside.labs.backend import simulated_device
from secondbatch.runner.tracebacks import describe


@contextmanager
def accelerator(run: Run) -> Iterator[torch.device]:
    """The GPU if there is one, else the simulated device."""
    device, label = _choose()
    run.note("Device", label)
    # Autograd counts its devices at the first backward pass, which may have come before the simulated one existed.
    with torch.autograd.set_multithreading_enabled(False):
        yield device


def _choose() -> tuple[torch.device, str]:
    reason = "there is no CUDA GPU here"
    if torch.cuda.is_available():
        try:
            device = torch.zeros(1, device="cuda").device
            return device, f"{device}, a real GPU ({torch.cuda.get_device_name(device)})."
        except Exception as error:
            reason = f"the GPU could not be started ({describe(error)})"
    device = simulated_device()
    return device, (
        f"{device}, a simulated GPU, because {reason}. The arithmetic is real and runs on the CPU; "
        "the device's errors are imitations of CUDA's."
    )
