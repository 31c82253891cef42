"""Choosing a device, and finishing on the CPU when a GPU fills up or fails."""

import logging
import re
import reprlib
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import cache
from typing import TypeVar

import torch

from ..threads import one_thread

T = TypeVar("T")
CPU = torch.device("cpu")
THREADED_CELLS = 2**18  # a smaller sheet gets one thread

logger = logging.getLogger(__name__)
faults: dict[torch.device, str] = {}  # GPUs that this process has given up, and why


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
    def run(device: torch.device) -> T:
        with torch.inference_mode(), one_thread() if cells < THREADED_CELLS else nullcontext():
            return work(device)

    device = pick_device(name)
    if device == CPU or device in faults or not _passes_probe(device):
        return run(CPU)
    try:
        return run(device)
    except RuntimeError as error:
        full, fault = _is_full(error), str(error)
    with suppress(RuntimeError):  # a GPU that has failed refuses this too
        torch.cuda.empty_cache()  # after the handler, whose traceback held the tensors
    result = run(CPU)  # if this fails too, the GPU was not to blame
    if not full:
        _give_up(device, fault)
    return result


@cache
def _passes_probe(device: torch.device) -> bool:
    """torch counts a card as available even if it has no kernels for it."""
    try:
        torch.ones(2).to(device).sum().item()
    except Exception as error:
        if not _is_full(error):
            _give_up(device, str(error))
    return device not in faults


def _is_full(error: Exception) -> bool:
    """That can pass, so the next run tries the GPU again. CUDA and its libraries give plain errors."""
    said = re.search("out of memory|_STATUS_ALLOC_FAILED", str(error))
    return isinstance(error, torch.OutOfMemoryError) or bool(said)


def _give_up(device: torch.device, fault: str) -> None:
    faults[device] = fault
    logger.error("The GPU %s failed, so this process scores on the CPU until it restarts: %s", device, fault)
