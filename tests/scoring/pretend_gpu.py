"""A stand-in for a GPU, for the faults that the CPU forgives.

Its tensors compute on the CPU but claim another device, so mixing devices or calling numpy on one fails.
It counts transfers, each of which would make a real GPU wait, and can run out of memory on cue.
"""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE = torch.device("meta")
WAITS = ("_local_scalar_dense", "nonzero", "masked_select", "unique", "equal")


class Remote(torch.Tensor):
    @staticmethod
    def __new__(cls, local):
        with torch.inference_mode(False):
            remote = cls._make_wrapper_subclass(
                cls, local.shape, local.stride(), dtype=local.dtype, device=DEVICE
            )
        remote.local = local
        return remote

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        return NotImplemented


class PretendGpu(TorchDispatchMode):
    @classmethod
    def _should_skip_dynamo(cls):
        return False  # or torch spends seconds importing its compiler

    def __init__(self, fails_at=None, error=None):
        super().__init__()
        self.operations, self.waits, self.fails_at, self.error = 0, 0, fails_at, error

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        leaves = tree_leaves((args, kwargs))
        tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
        target = next((leaf for leaf in leaves if isinstance(leaf, torch.device)), None)
        from_remote = any(isinstance(tensor, Remote) for tensor in tensors)
        to_remote = from_remote if target is None else target == DEVICE
        if not from_remote and not to_remote:
            return func(*args, **kwargs)
        assert not from_remote or all(isinstance(t, Remote) or t.ndim == 0 for t in tensors), (
            f"{func} mixes devices"
        )
        self.operations += 1
        if self.operations == self.fails_at:
            raise self.error
        name = func.overloadpacket.__name__
        masked = name.startswith("index") and any(tensor.dtype == torch.bool for tensor in tensors[1:])
        self.waits += bool(tensors and from_remote != to_remote) or masked or name in (*WAITS, "item")
        args, kwargs = tree_map_only(Remote, lambda remote: remote.local, (args, kwargs))
        args, kwargs = tree_map_only(torch.device, lambda _: torch.device("cpu"), (args, kwargs))
        result = func(*args, **kwargs)
        return tree_map_only(torch.Tensor, Remote, result) if to_remote else result
