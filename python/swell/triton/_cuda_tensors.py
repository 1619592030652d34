"""Tensors that say they are on the "cuda" device, but lie in the host's memory.

Every call of PyTorch passes through one mode, which turns "cuda" into "cpu". Programs still rely on the difference: a
transfer makes a copy, and `x.device` tells the two sides apart. So the mode marks the storages that are meant to be on
the host. All others count as the device's, which is right for those that autograd makes out of the mode's sight.
"""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils import _device as default_devices

CPU, CUDA = torch.device("cpu"), torch.device("cuda", 0)
_HOST_MARK = "_swell_is_on_host"

_PLACE_QUERIES: dict[Any, Callable[[torch.device], object]] = {
    torch.Tensor.device.__get__: lambda place: place,
    torch.Tensor.is_cuda.__get__: lambda place: place == CUDA,
    torch.Tensor.is_cpu.__get__: lambda place: place == CPU,
    torch.Tensor.get_device: lambda place: 0 if place == CUDA else -1,
}


# A GPU computes these in 32 bits and rounds once. The CPU rounds their sums to 16 bits, which tests do not allow for.
_COMPUTED_IN_32_BITS = (
    torch.log_softmax,
    torch.Tensor.log_softmax,
    torch.nn.functional.log_softmax,
    torch.nn.functional.cross_entropy,
)
_NARROW_FLOATS = (torch.float16, torch.bfloat16)


def _storage_of(tensor: Any) -> Any:
    """Those that `vmap` and `grad` wrap have none."""
    has_storage = tensor.layout == torch.strided and not torch._C._functorch.is_functorch_wrapped_tensor(tensor)
    return tensor.untyped_storage() if has_storage and tensor.is_cpu else None


def _is_on_host(tensor: Any) -> bool:
    """A storage that cannot be resized is shared with NumPy."""
    storage = _storage_of(tensor)
    return storage is not None and (getattr(storage, _HOST_MARK, False) or not storage.resizable())


def _place_of(tensor: Any) -> torch.device:
    if not tensor.is_cpu:
        return tensor.device
    return CPU if _is_on_host(tensor) else CUDA


def _tensors_in(value: Any) -> Iterator[Any]:
    for item in value if isinstance(value, tuple | list) else [value]:
        if isinstance(item, torch.Tensor):
            yield item
        elif isinstance(item, tuple | list) and item and isinstance(item[0], torch.Tensor):
            yield from _tensors_in(item)


def _mark_as_hosts(result: Any) -> Any:
    for storage in map(_storage_of, _tensors_in(result)):
        if storage is not None:
            setattr(storage, _HOST_MARK, True)
    return result


def place_named(device: Any) -> torch.device:
    """The device that an argument names. A number is that of a GPU."""
    place = torch.device("cuda", device) if isinstance(device, int) else torch.device(device)
    if place.type == "cuda" and place.index:
        raise RuntimeError(f"invalid device ordinal: the simulator is {CUDA}, and there is no {place}")
    return CUDA if place.type == "cuda" else torch.device(place.type)


def _transfer(tensor: Any, place: torch.device, *rest: Any, **options: Any) -> Any:
    """`rest` and `options` are the other arguments of `Tensor.to`."""
    if place not in (CPU, CUDA):
        return tensor.to(place, *rest, **options)
    moved = tensor.to(CPU, *rest, **options)
    if moved is tensor and _place_of(tensor) != place:
        moved = tensor.clone()
    return _mark_as_hosts(moved) if place == CPU else moved


def _to(tensor: Any, *args: Any, **options: Any) -> Any:
    if args and isinstance(args[0], torch.Tensor):
        return _transfer(tensor, _place_of(args[0]), args[0].dtype, *args[1:], **options)
    if args and not isinstance(args[0], torch.dtype):
        device, args = args[0], args[1:]
    else:
        device = options.pop("device", None)
    return _transfer(tensor, _place_of(tensor) if device is None else place_named(device), *args, **options)


_TRANSFERS: dict[Any, Callable[..., Any]] = {
    torch.Tensor.to: _to,
    torch.Tensor.cuda: lambda tensor, device=None, *rest, **options: _transfer(tensor, place_named(device or 0)),
    torch.Tensor.cpu: lambda tensor, **options: _transfer(tensor, CPU, **options),
    torch.Tensor.type_as: _to,
    torch.Tensor.pin_memory: lambda tensor, device=None: _mark_as_hosts(tensor.clone()),
    torch.Tensor.record_stream: lambda tensor, stream: None,
}


def _make_on(place: torch.device, function: Any, args: Any, options: dict[str, Any]) -> Any:
    if place not in (CPU, CUDA):
        return function(*args, **options)
    result = function(*args, **options | {"device": CPU})
    if place == CPU and not (args and result is args[0]):
        return _mark_as_hosts(result)
    # `as_tensor` may hand back what it was given, or share its memory.
    return _transfer(result, place) if isinstance(result, torch.Tensor) else result


def _needs_32_bits(function: Any, args: Any, options: dict[str, Any]) -> bool:
    if function not in _COMPUTED_IN_32_BITS or not args or args[0].dtype not in _NARROW_FLOATS:
        return False
    names_type = any(isinstance(value, torch.dtype) for value in (*args, *options.values()))
    return not (names_type or "out" in options or _is_on_host(args[0]) or torch.is_autocast_enabled("cpu"))


def _compute_in_32_bits(function: Any, args: Any, options: dict[str, Any]) -> Any:
    def widened(value: Any) -> Any:
        return value.float() if isinstance(value, torch.Tensor) and value.dtype in _NARROW_FLOATS else value

    result = function(*map(widened, args), **{name: widened(value) for name, value in options.items()})
    return result.to(args[0].dtype)


def _is_asked_by_torch() -> bool:
    caller = sys._getframe(1)
    while caller.f_back and caller.f_code.co_name == "__torch_function__":
        caller = caller.f_back
    return bool(caller.f_globals.get("__name__", "").startswith("torch."))


class CudaOnHost(TorchFunctionMode):
    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        options = dict(kwargs or {})
        if function in _TRANSFERS:
            return _TRANSFERS[function](*args, **options)
        if function in (torch.device, torch._C._nn._parse_to):
            return function(*args, **options)
        if function in _PLACE_QUERIES:
            # PyTorch's own Python gets the truth, or it would choose paths that need a real GPU.
            return function(*args) if _is_asked_by_torch() else _PLACE_QUERIES[function](_place_of(args[0]))

        options.pop("pin_memory", None)
        device = options.get("device")
        if device is None and function in default_devices._device_constructors():
            device = default_devices.CURRENT_DEVICE
        if device is not None:
            return _make_on(place_named(device), function, args, options)
        if _needs_32_bits(function, args, options):
            return _compute_in_32_bits(function, args, options)
        result = function(*args, **options)
        inputs = _tensors_in([*args, *options.values()])
        return _mark_as_hosts(result) if all(map(_is_on_host, inputs)) else result
