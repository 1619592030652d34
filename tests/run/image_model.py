"""The OpenCL specification on images: how a pixel becomes a colour and back, and how samplers find colours."""

import itertools
from dataclasses import dataclass

import numpy as np

# How each channel type is stored. Those whose names say so are normalised.
STORAGE = {
    "SNORM_INT8": np.int8,
    "SNORM_INT16": np.int16,
    "UNORM_INT8": np.uint8,
    "UNORM_INT16": np.uint16,
    "SIGNED_INT8": np.int8,
    "SIGNED_INT16": np.int16,
    "SIGNED_INT32": np.int32,
    "UNSIGNED_INT8": np.uint8,
    "UNSIGNED_INT16": np.uint16,
    "UNSIGNED_INT32": np.uint32,
    "HALF_FLOAT": np.float16,
    "FLOAT": np.float32,
}
# For red, green, blue and alpha: the channel in memory, or a constant.
ORDERS = {
    "R": "x001",
    "A": "000x",
    "RG": "xy01",
    "RA": "x00y",
    "RGBA": "xyzw",
    "BGRA": "zyxw",
    "ARGB": "yzwx",
    "INTENSITY": "xxxx",
    "LUMINANCE": "xxx1",
}
ADDRESSING = ("CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT")


@dataclass(frozen=True)
class Format:
    order: str
    type: str

    @property
    def channels(self):
        return len(set(ORDERS[self.order]) - set("01"))

    @property
    def storage(self):
        return np.dtype(STORAGE[self.type])

    @property
    def colour_type(self):
        return {"SIGNED": np.int32, "UNSIGNED": np.uint32}.get(self.type.split("_")[0], np.float32)

    def random_pixels(self, random, shape):
        shape = (*shape, self.channels)
        if self.storage.kind == "f":
            return random.uniform(-4, 4, shape).astype(self.storage)
        limits = np.iinfo(self.storage)
        return random.integers(limits.min, limits.max, shape, self.storage, endpoint=True)

    def random_colours(self, random, count):
        """Some lie beyond what the format can hold."""
        if self.colour_type == np.float32:
            return random.uniform(-1.3, 1.3, (count, 4)).astype(np.float32)
        limits = np.iinfo(self.colour_type)
        wide = random.integers(limits.min, limits.max, (count, 4), self.colour_type)
        return wide >> random.integers(0, 31, (count, 4), self.colour_type)

    def colours_of(self, pixels):
        values = pixels.astype(np.float64)
        if "NORM" in self.type:
            values = np.maximum(values / np.iinfo(self.storage).max, -1)
        sources = {"0": np.zeros(values.shape[:-1]), "1": np.ones(values.shape[:-1])}
        sources |= dict(zip("xyzw", np.moveaxis(values, -1, 0), strict=False))
        return np.stack([sources[letter] for letter in ORDERS[self.order]], -1)

    def pixels_of(self, colours):
        picked = [ORDERS[self.order].index(letter) for letter in "xyzw"[: self.channels]]
        values = colours[..., picked].astype(np.float64)
        if self.storage.kind == "f":
            return values.astype(self.storage)
        limits = np.iinfo(self.storage)
        if "NORM" in self.type:
            values = np.rint(np.clip(values, -1, 1) * limits.max)
        return np.clip(values, limits.min, limits.max).astype(self.storage)

    @property
    def border(self):
        return np.array([0, 0, 0, ORDERS[self.order][3] == "1"], np.float64)


def all_formats():
    for order, channel_type in itertools.product(ORDERS, STORAGE):
        candidate = Format(order, channel_type)
        if order in ("BGRA", "ARGB") and candidate.storage.itemsize > 1:
            continue
        if order not in ("INTENSITY", "LUMINANCE") or candidate.colour_type == np.float32:
            yield candidate


@dataclass(frozen=True)
class Sampler:
    normalised: bool
    addressing: str
    linear: bool

    def neighbours(self, coordinate, size):
        """The indices along one axis, each with its weight. One outside the image stands for the border."""
        if self.addressing == "REPEAT":
            coordinate -= np.floor(coordinate)
        if self.addressing == "MIRRORED_REPEAT":
            coordinate = abs(coordinate - 2 * np.rint(coordinate / 2))
        position = coordinate * size if self.normalised else coordinate
        first = int(np.floor(position - 0.5 if self.linear else position))
        fraction = position - 0.5 - first
        weighted = [(first, 1 - fraction), (first + 1, fraction)] if self.linear else [(first, 1)]
        if self.addressing == "REPEAT":
            return [(index % size, weight) for index, weight in weighted]
        if self.addressing == "CLAMP":
            return weighted
        return [(min(max(index, 0), size - 1), weight) for index, weight in weighted]


def all_samplers():
    for normalised, addressing, linear in itertools.product((False, True), ADDRESSING, (False, True)):
        if normalised or "REPEAT" not in addressing:
            yield Sampler(normalised, addressing, linear)


@dataclass
class Image:
    format: Format
    size: tuple  # width first, and then the layers of an array
    is_array: bool
    pixels: np.ndarray  # indexed the other way round, and then by channel

    @classmethod
    def random(cls, random, pixel_format, size, is_array=False):
        return cls(pixel_format, size, is_array, pixel_format.random_pixels(random, size[::-1]))

    @property
    def axes(self):
        return len(self.size) - self.is_array

    def holds(self, index):
        return all(0 <= at < size for at, size in zip(index, self.size, strict=True))

    def read(self, index):
        return self.format.colours_of(self.pixels[tuple(index)[::-1]]) if self.holds(index) else self.format.border

    def sample(self, sampler, coordinates):
        along = [sampler.neighbours(float(coordinates[axis]), self.size[axis]) for axis in range(self.axes)]
        if self.is_array:
            along.append([(int(np.clip(np.rint(coordinates[self.axes]), 0, self.size[-1] - 1)), 1)])
        return sum(
            self.read([index for index, _ in corner]) * np.prod([weight for _, weight in corner])
            for corner in itertools.product(*along)
        )

    def random_coordinates(self, random, sampler, count):
        """From a whole image before it to one after it. They are odd multiples of 1/32 of a pixel, so no precision
        that the specification allows can change which pixels are taken."""
        coordinates = np.zeros((count, 4), np.float32)
        for axis, size in enumerate(self.size):
            positions = (2 * random.integers(-16 * size, 32 * size, count) + 1) / 32
            coordinates[:, axis] = positions / size if sampler.normalised and axis < self.axes else positions
        return coordinates
