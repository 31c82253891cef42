"""Choosing a device, and finishing on the CPU when a GPU fills up."""

import re
import reprlib
from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar

import torch

from ..threads import one_thread

T = TypeVar("T")
CPU = torch.device("cpu")
THREADED_CELLS = 2**18  # a smaller sheet gets one thread


def pick_device(name: str) -> torch.device:
    name = str(name).strip().lower()
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cpu":
        return CPU
    cuda = re.fullmatch(r"cuda(?::(0|[1-9][0-9]{0,2}))?", name)
    if not cuda:
        raise ValueError(f"The device must be auto, cpu, cuda or cuda:N, not {reprlib.repr(name)}.")
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if int(cuda[1] or 0) >= gpus:
        raise ValueError(f"The device {name} is not available: PyTorch finds {gpus} GPUs. Use auto or cpu.")
    return torch.device(name)


def run_on(name: str, cells: int, work: Callable[[torch.device], T]) -> T:
    device = pick_device(name)
    try:
        with torch.inference_mode(), one_thread() if cells < THREADED_CELLS else nullcontext():
            return work(device)
    except RuntimeError as error:
        # A GPU too full even to start on fails with a plain error, not torch's own class.
        if device == CPU or not (isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)):
            raise
    torch.cuda.empty_cache()  # after the handler, whose traceback held the tensors
    return run_on("cpu", cells, work)
