import numpy as np
import pytest
import torch

import scoring
from scoring.kernels import devices, loaded

from . import pretend_gpu
from .pretend_gpu import PretendGpu
from .sheets import assert_same, random_case, random_options, random_sheet, star
from .test_blend import contest
from .test_checkpoints import season

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


def assert_all_same(on_cpu, elsewhere):
    for name, result in on_cpu.items():
        assert_same(result, elsewhere[name])
        assert result.workings.to_bytes() == elsewhere[name].workings.to_bytes()


@pytest.fixture
def pretend(monkeypatch):
    """Makes the device "auto" the stand-in GPU."""
    monkeypatch.setattr(
        devices, "pick_device", lambda name: devices.CPU if name == "cpu" else pretend_gpu.DEVICE
    )
    monkeypatch.setitem(loaded.BLOCK_CELLS, "meta", 1)
    monkeypatch.setattr(devices, "faults", {})
    devices._passes_probe.cache_clear()


def test_a_run_records_its_device():
    sheet = random_sheet(0)
    assert scoring.score_sheet(sheet, device="cpu").device == "cpu"
    assert scoring.score_sheet(sheet).device == ("cuda" if torch.cuda.is_available() else "cpu")


@pytest.mark.parametrize(
    "device", ["gpu", "", "mps", "meta", "cuda:", "cuda:-1", "cuda:01", "cuda:999", None]
)
def test_a_bad_or_missing_device_is_named(device):
    with pytest.raises(ValueError, match="The device"):
        scoring.score_all(random_sheet(0), {}, device=device)


@pytest.mark.parametrize(
    ("learner", "extra"),
    [("mean", {"missed": "field"}), ("mean", {"k": "auto", "by_topic": True}), ("logit", {"k": "auto"})],
)
def test_no_kernel_mixes_devices(pretend, learner, extra):
    sheet, options = random_case(3, learner, questions=3, gaps=0.3)
    with PretendGpu():
        elsewhere = scoring.score_all(sheet, options | extra)
    assert {result.device for result in elsewhere.values()} == {"meta"}
    assert_all_same(scoring.score_all(sheet, options | extra, device="cpu"), elsewhere)


def test_no_kernel_mixes_devices_in_a_season(pretend):
    sheet, options = season(4, questions=4), {"missed": "field", "k": "auto"}
    with PretendGpu():
        elsewhere = scoring.score_all(sheet, options)
    assert {result.device for result in elsewhere.values()} == {"meta"}
    assert_all_same(scoring.score_all(sheet, options, device="cpu"), elsewhere)


def test_no_kernel_mixes_devices_under_the_log_rule(pretend):
    sheet, options = season(4, questions=4, kinds=["choice", "binary"]), {"missed": "field", "rule": "log"}
    with PretendGpu():
        elsewhere = scoring.score_all(sheet, options)
    assert {result.device for result in elsewhere.values()} == {"meta"}
    assert_all_same(scoring.score_all(sheet, options, device="cpu"), elsewhere)


@needs_gpu
def test_cuda_gives_the_same_integers_in_a_season():
    for seed in range(5):
        sheet, options = season(seed, entrants=500), random_options(seed)
        on_gpu, on_cpu = (scoring.score_all(sheet, options, device=each) for each in ("cuda", "cpu"))
        assert {result.device for result in on_gpu.values()} == {"cuda"}
        assert_all_same(on_cpu, on_gpu)


def test_regressions_run_on_the_cpu_and_say_so(pretend):
    sheet, options = random_case(0, "linear", questions=2)
    with PretendGpu():
        results = scoring.score_all(sheet, options)
    assert (results["womac"].device, results["standard"].device) == ("cpu", "meta")


@pytest.mark.parametrize("options", [{"missed": "field"}, {"by_topic": True}])
def test_more_blocks_add_no_waits_and_more_entrants_no_operations(pretend, options):
    def count(questions, entrants):
        sheet = random_sheet(1, questions, 40, kinds=["binary"], gaps=0.2).take(
            None, np.arange(entrants) % 40
        )
        with PretendGpu() as gpu:
            scoring.score_all(sheet, options | {"min_coverage": 0.7, "least_weight": 0.25})
        return gpu

    count(4, 40)  # the first run also probes the device
    small, long, wide = count(4, 40), count(8, 40), count(4, 400)
    assert long.operations > small.operations == wide.operations
    assert long.waits == small.waits > 0


def test_more_blocks_add_no_waits_to_blends_guard(pretend, monkeypatch):
    def waits(block_cells):
        monkeypatch.setitem(loaded.BLOCK_CELLS, "meta", block_cells)
        with PretendGpu() as gpu:
            result = scoring.score_sheet(star(32, questions=5), "blend", missed="field")
        assert "raised_from" in result.workings.details and result.device == "meta"
        return gpu.waits

    waits(1)  # the first run also probes the device
    assert waits(1) == waits(10**6)


@pytest.mark.parametrize(
    ("fails_at", "error"),
    [
        (5, RuntimeError("CUDA error: out of memory")),
        (50, RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`")),
        (400, torch.OutOfMemoryError("Tried to allocate 2 GiB")),
    ],
)
def test_a_full_gpu_finishes_on_the_cpu(pretend, fails_at, error):
    sheet, options = random_case(3)
    with PretendGpu(fails_at, error) as gpu:
        results = scoring.score_all(sheet, options)
    assert gpu.operations == fails_at
    assert {result.device for result in results.values()} == {"cpu"}
    assert_all_same(scoring.score_all(sheet, options, device="cpu"), results)
    with PretendGpu():
        assert scoring.score_sheet(sheet).device == "meta"  # memory can come free


@pytest.mark.parametrize(
    ("fails_at", "error"),
    [
        (1, RuntimeError("CUDA error: no kernel image is available for execution on the device")),
        (1, AssertionError("Torch not compiled with CUDA enabled")),
        (50, RuntimeError("CUDA error: an illegal memory access was encountered")),
        (50, RuntimeError("CUBLAS_STATUS_EXECUTION_FAILED")),
    ],
)
def test_a_gpu_that_fails_is_given_up_for_the_cpu(pretend, caplog, fails_at, error):
    sheet, options = random_case(3)
    with PretendGpu(fails_at, error) as gpu:
        first, second = scoring.score_all(sheet, options), scoring.score_all(sheet, options)
    assert gpu.operations == fails_at
    assert {result.device for result in (*first.values(), *second.values())} == {"cpu"}
    assert_all_same(scoring.score_all(sheet, options, device="cpu"), first)
    assert [str(error) in record.message for record in caplog.records] == [True]


def test_a_fault_that_the_cpu_shares_is_neither_hidden_nor_blamed_on_the_gpu(pretend):
    with PretendGpu(), pytest.raises(RuntimeError, match="size"):
        devices.run_on("auto", 1, lambda device: torch.ones(2).to(device) + torch.ones(3).to(device))
    assert not devices.faults


@needs_gpu
@pytest.mark.parametrize("learner", ["mean", "logit"])
@pytest.mark.parametrize("k", [0.05, "auto"])
def test_cuda_gives_the_same_integers(learner, k):
    for seed, entrants in enumerate([12] * 10 + [20_000] * 3):
        sheet, options = random_case(seed, learner, questions=20, entrants=entrants)
        on_gpu = scoring.score_all(sheet, options | {"k": k}, device="cuda")
        assert {result.device for result in on_gpu.values()} == {"cuda"}
        assert_all_same(scoring.score_all(sheet, options | {"k": k}, device="cpu"), on_gpu)


@needs_gpu
def test_cuda_chooses_the_same_weight():
    for seed in range(5):
        sheet = contest(seed, luck=False, entrants=20_000)
        on_gpu, on_cpu = (scoring.score_sheet(sheet, "blend", device=each) for each in ("cuda", "cpu"))
        assert on_gpu.device == "cuda" and on_gpu.options["outcome_weight"] > 0.25
        assert_same(on_cpu, on_gpu)


@needs_gpu
def test_cuda_out_of_memory_finishes_on_the_cpu():
    sheet = random_sheet(0, 20, 100_000)
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(1e-6)
    try:
        result = scoring.score_sheet(sheet, device="cuda")
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert result.device == "cpu"
    assert_same(result, scoring.score_sheet(sheet, device="cuda"))
