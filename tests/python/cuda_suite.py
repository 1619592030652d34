"""A suite as it is written for a GPU, with no word of Swell. test_torch.py runs it through the plug-in."""

import threading

import numpy as np
import pytest
import torch
import triton.language as tl
from triton.testing import do_bench

import triton

DEVICE = triton.runtime.driver.active.get_active_torch_device()


@triton.jit
def scale(x, out, factor, count, TILE: tl.constexpr):
    at = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(out + at, tl.load(x + at, at < count) * factor, at < count)


@triton.jit
def gather_through(table, out):
    at = tl.arange(0, 2)
    tl.store(out + at, tl.load(tl.load(table + at).to(tl.pointer_type(tl.float32))))


def scaled(x, factor):
    assert x.is_cuda and x.device == DEVICE
    out = torch.empty(x.shape, dtype=x.dtype, device="cuda")
    scale[(triton.cdiv(x.numel(), 256),)](x.contiguous(), out, factor, x.numel(), TILE=256)
    return out


class Tripled(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return scaled(x, 3.0)

    @staticmethod
    def backward(context, gradient):
        return scaled(gradient, 3.0)


def test_it_looks_like_rocm():
    assert torch.cuda.is_available() and torch.version.hip
    assert torch.cuda.get_device_properties(0).gcnArchName == triton.runtime.driver.active.get_current_target().arch
    assert {"max_num_regs", "max_threads_per_sm", "mem_bus_width"} < set(
        triton.runtime.driver.active.utils.get_device_properties(torch.cuda.current_device())
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_forward_and_backward(dtype):
    x = torch.randn(300, device="cuda", dtype=dtype, requires_grad=True)
    assert x.to("cuda") is x
    (Tripled.apply(x) * 2).sum().backward()
    torch.testing.assert_close(x.grad, torch.full_like(x, 6))


def test_a_transfer_is_a_copy():
    array = np.ones(8, np.float32)
    for host in (torch.from_numpy(array), torch.ones(8), torch.ones(4).repeat(2)):
        assert host.device.type == "cpu" and not host.is_cuda
        for moved in (host.cuda(), host.to(DEVICE), torch.as_tensor(host, device=0)):
            before = moved.cpu()
            scale[(1,)](moved, moved, 5.0, 8, TILE=256)
            assert (host.sum(), before.sum(), moved.sum()) == (8, 8, 40)


def test_modules_generators_default_devices_and_threads():
    assert torch.nn.Linear(2, 2).cuda().weight.is_cuda
    torch.rand(2, device="cuda", generator=torch.Generator(device="cuda").manual_seed(1))
    with torch.device("cuda"):
        assert torch.zeros(2).is_cuda
    results = []
    thread = threading.Thread(target=lambda: results.append(scaled(torch.ones(4, device="cuda"), 2.0).sum()))
    thread.start()
    thread.join()
    assert results == [8]


def test_pointers_as_integers():
    first, second, out = (torch.full((2,), float(value), device="cuda") for value in (1, 2, 0))
    gather_through[(1,)](torch.tensor([second.data_ptr(), first.data_ptr() + 4], device="cuda"), out)
    assert out.tolist() == [2, 1]
    compiled = scale.warmup(torch.float32, torch.float32, 4.0, 2, TILE=256, grid=(1,))
    compiled[(1, 1, 1)](first.data_ptr(), out.data_ptr(), 4.0, 2, 256)
    assert out.tolist() == [4, 4]


def test_a_softmax_of_narrow_floats_is_rounded_once():
    logits = torch.randn(4, 32000, device="cuda", dtype=torch.bfloat16, requires_grad=True)
    assert torch.equal(logits.log_softmax(1), logits.float().log_softmax(1).bfloat16())
    assert logits.log_softmax(1, torch.float32).dtype == torch.float32
    loss = torch.nn.functional.cross_entropy(logits, torch.zeros(4, dtype=torch.long, device="cuda"))
    loss.backward()
    assert (loss.dtype, logits.grad.dtype) == (torch.bfloat16, torch.bfloat16)


def test_vmap():
    assert torch.vmap(lambda row: (row + 1).sum())(torch.ones(2, 3, device="cuda")).tolist() == [6, 6]


def test_benchmarks():
    small, large = torch.ones(256, device="cuda"), torch.ones(1 << 21, device="cuda")
    assert 0 < do_bench(lambda: scaled(small, 2.0)) < do_bench(lambda: scaled(large, 2.0))
    assert do_bench(lambda: small + 1, warmup=1, rep=1) > 0
    with pytest.deprecated_call():
        tuned = triton.autotune([triton.Config({"TILE": tile}) for tile in (16, 1024)], [], warmup=1, rep=1)(scale)
    tuned[lambda meta: ((1 << 21) // meta["TILE"],)](large, torch.empty_like(large), 2.0, 1 << 21)
    assert tuned.best_config.kwargs["TILE"] == 1024


def test_overrun():
    """The one test that must fail."""
    x = torch.ones(100, device="cuda")
    scale[(1,)](x, x, 2.0, 101, TILE=256)
