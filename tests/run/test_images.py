"""The simulator's image instructions, in llc's code and in Swell's, against the OpenCL specification's model.

The descriptors are built here from AMD's manuals. A workgroup is one case, with an image and a sampler of its own.
"""

import functools
import unittest

import numpy as np

from harness import COMPILERS, Failure, compile_ir, run
from run.image_model import ORDERS, Format, Image, Sampler, all_formats, all_samplers
from run.simulator_checks import CheckTest

TARGETS = ("gfx803", "gfx906", "gfx1030", "gfx1100", "gfx1200")
LANES = 8
# The name in the intrinsics: the type in the descriptor, a size, and whether the last of that is of layers.
SHAPES = {
    "1d": (8, (9,), False),
    "2d": (9, (70, 3), False),
    "3d": (10, (5, 3, 4), False),
    "1darray": (12, (6, 4), True),
    "2darray": (13, (3, 5, 2), True),
}
DATA_FORMATS = {(1, 1): 1, (2, 1): 2, (1, 2): 3, (4, 1): 4, (2, 2): 5, (1, 4): 10, (4, 2): 11, (2, 4): 12, (4, 4): 14}
NUMBER_FORMATS = {"UNORM": 0, "SNORM": 1, "UNSIGNED": 4, "SIGNED": 5, "HALF": 7, "FLOAT": 7}
# For each data format, where its codes start on gfx10 and from gfx11 on. Words have only the last three number formats.
FIRST_CODES = {1: (1, 1), 2: (7, 7), 3: (14, 14), 4: (20, 20), 5: (23, 23)}
FIRST_CODES |= {10: (56, 42), 11: (62, 48), 12: (65, 51), 14: (75, 61)}
HARDWARE_ADDRESSING = {"REPEAT": 0, "MIRRORED_REPEAT": 1, "CLAMP_TO_EDGE": 2, "CLAMP": 6}
RGBA_FLOAT, R_INT = Format("RGBA", "FLOAT"), Format("R", "SIGNED_INT32")
NEAREST, LINEAR = Sampler(False, "CLAMP", False), Sampler(True, "CLAMP", True)


def words(fields, count):
    """`fields` maps the number of a first bit to a value."""
    whole = sum(int(value) << bit for bit, value in fields.items())
    return np.frombuffer(whole.to_bytes(4 * count, "little"), np.uint32)


def format_fields(pixel_format, generation):
    data = DATA_FORMATS[pixel_format.storage.itemsize, pixel_format.channels]
    number = NUMBER_FORMATS[pixel_format.type.split("_")[0]]
    if generation < 10:
        return {52: data, 58: number}
    numbers = [4, 5, 7] if pixel_format.storage.itemsize == 4 else [0, 1, 2, 3, 4, 5, 7]
    return {49 if generation == 12 else 52: FIRST_CODES[data][generation > 10] + numbers.index(number)}


class Placed:
    """An image in the linear layout, at `offset` in the launch's memory."""

    def __init__(self, image, shape, generation, offset):
        self.image, self.offset = image, offset
        pixel_bytes = image.format.storage.itemsize * image.format.channels
        alignment = 128 if generation == 12 else 256
        self.row_bytes = image.size[0] * pixel_bytes
        self.pitch = -(-self.row_bytes // alignment) * alignment
        self.rows = int(np.prod(image.size[1:]))
        self.end = offset + -(-self.rows * self.pitch // 256) * 256

        height = image.size[1] if image.axes > 1 else 1
        slices = self.rows // height
        selectors = sum("01..xyzw".index(letter) << 3 * at for at, letter in enumerate(ORDERS[image.format.order]))
        fields = {0: offset >> 8, 78: height - 1, 96: selectors, 124: SHAPES[shape][0], 128: slices - 1}
        fields[64 if generation < 10 else 62] = image.size[0] - 1
        if generation < 10:
            fields[141] = self.pitch // pixel_bytes - 1
        if generation == 8:
            fields |= {116: 8, 173: slices - 1 if image.is_array else 0}
        self.descriptor = words(fields | format_fields(image.format, generation), 8)

    def bytes_in(self, memory):
        return memory[self.offset :][: self.rows * self.pitch].reshape(self.rows, -1)[:, : self.row_bytes]

    def pixels_in(self, memory):
        return self.bytes_in(memory).copy().view(self.image.format.storage).reshape(self.image.pixels.shape)


def sampler_words(sampler):
    mode = HARDWARE_ADDRESSING[sampler.addressing]
    return words({0: mode, 3: mode, 6: mode, 15: not sampler.normalised, 84: sampler.linear, 86: sampler.linear}, 4)


def kernel(name, body):
    """Gives the body %image, %sampler, the coordinates %i0 and %f0 to 3, and %data, and stores its %result there."""
    coordinates = "".join(
        f"%i{at} = extractelement <4 x i32> %address, i32 {at}\n%f{at} = bitcast i32 %i{at} to float\n"
        for at in range(4)
    )
    return f"""define amdgpu_kernel void @{name}(ptr addrspace(1) %memory, ptr addrspace(4) %images,
    ptr addrspace(4) %samplers, ptr addrspace(1) %addresses, ptr addrspace(1) %values) {{
  %case = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %case, {LANES}
  %id = add i32 %first, %lane
  %image.at = getelementptr <4 x i64>, ptr addrspace(4) %images, i32 %case
  %relative = load <4 x i64>, ptr addrspace(4) %image.at
  %base = ptrtoint ptr addrspace(1) %memory to i64
  %blocks = lshr i64 %base, 8
  %shift = insertelement <4 x i64> zeroinitializer, i64 %blocks, i32 0
  %absolute = add <4 x i64> %relative, %shift
  %image = bitcast <4 x i64> %absolute to <8 x i32>
  %sampler.at = getelementptr <4 x i32>, ptr addrspace(4) %samplers, i32 %case
  %sampler = load <4 x i32>, ptr addrspace(4) %sampler.at
  %address.at = getelementptr <4 x i32>, ptr addrspace(1) %addresses, i32 %id
  %address = load <4 x i32>, ptr addrspace(1) %address.at
  {coordinates}
  %data.at = getelementptr <4 x float>, ptr addrspace(1) %values, i32 %id
  %data = load <4 x float>, ptr addrspace(1) %data.at
  {body}
  store <4 x float> %result, ptr addrspace(1) %data.at
  ret void
}}
"""


IMAGE, SAMPLED = "<8 x i32> %image, i32 0, i32 0", "<8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0"
UNCHANGED = "%result = freeze <4 x float> %data"
XY = "float %f0, float %f1"


def call(name, operands, kind="<4 x float>", into="%result"):
    return f"{into} = call {kind} @llvm.amdgcn.image.{name}({operands})\n"


def atomic(operation, operands):
    return (
        "%value = bitcast <4 x float> %data to <4 x i32>\n"
        "%new = extractelement <4 x i32> %value, i32 0\n%compared = extractelement <4 x i32> %value, i32 1\n"
        + call(f"atomic.{operation}.2d", f"{operands}, i32 %i0, i32 %i1, {IMAGE}", "i32", "%old")
        + "%whole = insertelement <4 x i32> %value, i32 %old, i32 0\n%result = bitcast <4 x i32> %whole to <4 x float>"
    )


@functools.cache
def code_for(target, compiler):
    bodies = {}
    for shape, (_, size, _) in SHAPES.items():
        integers = ", ".join(f"i32 %i{at}" for at in range(len(size)))
        reals = ", ".join(f"float %f{at}" for at in range(len(size)))
        store = f"call void @llvm.amdgcn.image.store.{shape}(<4 x float> %data, i32 15, {integers}, {IMAGE})\n"
        bodies[f"load_{shape}"] = call(f"load.{shape}", f"i32 15, {integers}, {IMAGE}")
        bodies[f"store_{shape}"] = store + UNCHANGED
        bodies[f"sample_{shape}"] = call(f"sample.lz.{shape}", f"i32 15, {reals}, {SAMPLED}")
        bodies[f"size_{shape}"] = call(f"getresinfo.{shape}", f"i32 15, i32 0, {IMAGE}")
    gradients = ", ".join(["float %f2", "float %f3"] * 2)
    bodies |= {
        "plain": call("sample.2d", f"i32 15, {XY}, {SAMPLED}"),
        "level": call("sample.l.2d", f"i32 15, {XY}, float %f2, {SAMPLED}"),
        "bias": call("sample.b.2d", f"i32 15, float %f2, {XY}, {SAMPLED}"),
        "gradients": call("sample.d.2d", f"i32 15, {gradients}, {XY}, {SAMPLED}"),
        "gather": call("gather4.lz.2d", f"i32 4, {XY}, {SAMPLED}"),
        "compare": call("sample.c.lz.2d", f"i32 15, float %f2, {XY}, {SAMPLED}"),
        "halves": call("sample.lz.2d", f"i32 15, {XY}, {SAMPLED}", "<4 x half>", "%narrow")
        + "%result = fpext <4 x half> %narrow to <4 x float>",
        "masked": call("load.2d", f"i32 10, i32 %i0, i32 %i1, {IMAGE}", "<2 x float>", "%pair")
        + "%result = shufflevector <2 x float> %pair, <2 x float> poison, <4 x i32> <i32 0, i32 1, i32 0, i32 1>",
        "short_store": "%x = extractelement <4 x float> %data, i32 0\n"
        f"call void @llvm.amdgcn.image.store.2d(float %x, i32 1, i32 %i0, i32 %i1, {IMAGE})\n{UNCHANGED}",
        "least": atomic("smin", "i32 %new"),
        "exchange": atomic("cmpswap", "i32 %new, i32 %compared"),
    }
    if target != "gfx803":
        bodies["half_address"] = "%x = trunc i32 %i0 to i16\n%y = trunc i32 %i1 to i16\n%z = trunc i32 %i2 to i16\n"
        bodies["half_address"] += call("load.3d", f"i32 15, i16 %x, i16 %y, i16 %z, {IMAGE}")
    return compile_ir("".join(kernel(name, body) for name, body in bodies.items()), target, compiler)


class Images(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(1)

    def image(self, shape, pixel_format=RGBA_FLOAT):
        return Image.random(self.random, pixel_format, *SHAPES[shape][1:])

    def indices(self, image, margin=0):
        """Different ones for each lane, up to `margin` outside the image."""
        padded = [size + 2 * margin for size in image.size]
        chosen = np.unravel_index(self.random.choice(np.prod(padded), LANES, replace=False), padded)
        return np.pad(np.transpose(chosen) - margin, ((0, 0), (0, 4 - len(padded)))).astype(np.int32)

    def launch(self, target, compiler, name, shape, images, addresses, samplers=(NEAREST,), values=None, flipped=None):
        """Gives the results of each case, and its pixels. `flipped` are bits to change in the image's descriptor."""
        placed = []
        for image in images:
            placed.append(Placed(image, shape, int(target[3:-2]), placed[-1].end if placed else 0))
        memory = np.full(placed[-1].end, 0xA5, np.uint8)
        for each in placed:
            each.bytes_in(memory)[...] = each.image.pixels.view(np.uint8).reshape(each.rows, -1)
        descriptors = np.array([each.descriptor ^ words(flipped or {}, 8) for each in placed])
        sampler_table = np.resize([sampler_words(sampler) for sampler in samplers], (len(images), 4))
        data = np.zeros((len(images), LANES, 4), np.uint32)
        if values:
            data[...] = [each.view(np.uint32) for each in values]
        arguments = [memory, descriptors, sampler_table, np.array(addresses), data]
        run(code_for(target, compiler), name, arguments, len(images), LANES)
        results = [rows.view(image.format.colour_type) for rows, image in zip(data, images, strict=True)]
        return results, [each.pixels_in(memory) for each in placed]

    def check(self, name, shape, images, addresses, expected, pixels=None, targets=TARGETS, tolerance=1e-4, **keys):
        for target in targets:
            for compiler in COMPILERS:
                with self.subTest(name=name, target=target, compiler=compiler):
                    results, left = self.launch(target, compiler, name, shape, images, addresses, **keys)
                    if expected is not None:
                        np.testing.assert_allclose(np.array(results, float), expected, rtol=0, atol=tolerance)
                    for actual, wanted in zip(left, pixels or [image.pixels for image in images], strict=True):
                        np.testing.assert_array_equal(actual, wanted)

    def test_loads_convert_every_format_and_give_nothing_outside(self):
        for shape in SHAPES:
            images = [self.image(shape, each) for each in (all_formats() if shape == "2d" else [RGBA_FLOAT] * 4)]
            addresses = [self.indices(image, margin=1) for image in images]
            expected = [
                [image.read(index[: len(image.size)]) for index in indices]
                for image, indices in zip(images, addresses, strict=True)
            ]
            self.check(f"load_{shape}", shape, images, addresses, expected, tolerance=1e-7)

    def test_stores_convert_every_format_and_do_nothing_outside(self):
        for shape in SHAPES:
            images = [self.image(shape, each) for each in (all_formats() if shape == "2d" else [RGBA_FLOAT] * 4)]
            addresses = [self.indices(image, margin=1) for image in images]
            values = [image.format.random_colours(self.random, LANES) for image in images]
            pixels = [image.pixels.copy() for image in images]
            for image, indices, colours, after in zip(images, addresses, values, pixels, strict=True):
                for index, colour in zip(indices[:, : len(image.size)], colours, strict=True):
                    if image.holds(index):
                        after[tuple(index[::-1])] = image.format.pixels_of(colour)
            self.check(f"store_{shape}", shape, images, addresses, None, pixels, values=values)

    def check_samples(self, name, shape, formats, samplers, **keys):
        cases = [(self.image(shape, each), sampler) for each in formats for sampler in samplers]
        addresses = [image.random_coordinates(self.random, sampler, LANES) for image, sampler in cases]
        expected = [
            [image.sample(sampler, point) for point in points]
            for (image, sampler), points in zip(cases, addresses, strict=True)
        ]
        self.check(name, shape, [image for image, _ in cases], addresses, expected, samplers=samplers, **keys)

    def test_every_sampler_on_every_shape(self):
        formats = [RGBA_FLOAT, Format("R", "SNORM_INT16"), Format("BGRA", "UNORM_INT8"), Format("RA", "HALF_FLOAT")]
        for shape in SHAPES:
            self.check_samples(f"sample_{shape}", shape, formats, list(all_samplers()))

    def test_integers_are_sampled_as_they_are(self):
        formats = [Format("RG", "SIGNED_INT8"), Format("RGBA", "UNSIGNED_INT32")] * 4
        self.check_samples("sample_2d", "2d", formats, [NEAREST], tolerance=0)

    def test_the_level_of_detail_changes_nothing_with_one_mip_level(self):
        samplers = [Sampler(True, "REPEAT", True)]
        for name in ("plain", "level", "bias"):
            self.check_samples(name, "2d", [RGBA_FLOAT], samplers)
        # On gfx1030 llc names each of the six address registers, and the decoder takes five.
        targets = [target for target in TARGETS if target != "gfx1030"]
        self.check_samples("gradients", "2d", [RGBA_FLOAT], samplers, targets=targets)

    def test_results_of_16_bits(self):
        self.check_samples("halves", "2d", [Format("RGBA", "HALF_FLOAT")], [Sampler(True, "REPEAT", False)])

    def test_addresses_of_16_bits(self):
        image = self.image("3d")
        indices = self.indices(image)
        expected = [[image.read(index[:3]) for index in indices]]
        self.check("half_address", "3d", [image], [indices], expected, targets=TARGETS[1:])

    def test_a_mask_packs_the_components_that_it_names(self):
        image = self.image("2d")
        indices = self.indices(image)
        self.check("masked", "2d", [image], [indices], [[image.read(index[:2])[[1, 3, 1, 3]] for index in indices]])

    def test_a_store_fills_the_components_that_it_lacks(self):
        image = self.image("2d")
        indices, colours = self.indices(image), RGBA_FLOAT.random_colours(self.random, LANES)
        for target in TARGETS:
            after = image.pixels.copy()
            after[indices[:, 1], indices[:, 0]] = colours[:, :1] * ([1] * 4 if target == "gfx1200" else [1, 0, 0, 0])
            self.check("short_store", "2d", [image], [indices], None, [after], [target], values=[colours])

    def test_a_gather_takes_one_component_of_four_texels(self):
        image = self.image("2d")
        indices = self.indices(image)
        corners = [(0, 1), (1, 1), (1, 0), (0, 0)]
        expected = [[[image.read(index[:2] + corner)[2] for corner in corners] for index in indices]]
        self.check("gather", "2d", [image], [(indices + 0.75).astype(np.float32)], expected)

    def test_sizes(self):
        for shape, (_, size, _) in SHAPES.items():
            image = self.image(shape, R_INT)
            self.check(f"size_{shape}", shape, [image], [self.indices(image)], [[(*size, 1, 1, 1)[:4]] * LANES])

    def test_atomics(self):
        image = self.image("2d", R_INT)
        indices, values = self.indices(image), R_INT.random_colours(self.random, LANES)
        places = (indices[:, 1], indices[:, 0], 0)
        old = image.pixels[places]
        values[::2, 1] = old[::2]
        outcomes = {
            "least": np.minimum(old, values[:, 0]),
            "exchange": np.where(values[:, 1] == old, values[:, 0], old),
        }
        for name, outcome in outcomes.items():
            after = image.pixels.copy()
            after[places] = outcome
            returned = np.column_stack([old, values[:, 1:]])
            self.check(name, "2d", [image], [indices], [returned], [after], tolerance=0, values=[values])

    def test_what_the_simulator_lacks_is_a_fault(self):
        refusals = [
            ("load_2d", {116: 9}, "tiled image"),
            ("load_2d", {112: 2}, "mip levels"),
            ("load_2d", {124: 3}, "another type of image"),
            ("load_2d", {127: 1}, "not an image's"),
            ("load_2d", {0: 1 << 20}, "out of bounds"),
            ("sample_2d", {}, "filters an image of integers"),
            ("compare", {}, "image_sample_c_lz.*does not run"),
        ]
        image = self.image("2d", R_INT)
        for name, flipped, message in refusals:
            with self.subTest(message), self.assertRaisesRegex(Failure, message):
                self.launch("gfx1100", "llc", name, "2d", [image], [self.indices(image)], [LINEAR], flipped=flipped)


class Waits(CheckTest):
    @staticmethod
    def prologue(generation):
        """An image of one texel over the buffer, in s[8:15], and a sampler in s[16:19]."""
        descriptor = Placed(Image(R_INT, (1,), False, None), "1d", generation, 0).descriptor
        text = f"s_lshr_b64 s[8:9], s[4:5], 8; s_or_b32 s9, s9, {descriptor[1]}; v_mov_b32 v1, 0;"
        return text + "".join(f"s_mov_b32 s{10 + at}, {word};" for at, word in enumerate([*descriptor[2:], 0, 0, 0, 0]))

    SAMPLE = "image_sample_lz v4, v1, s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_1D;"

    def test_a_sample_has_a_counter_of_its_own_on_gfx12(self):
        pattern = self.prologue(12) + self.SAMPLE + "{} 0; v_mov_b32 v5, v4"
        self.assert_needs(pattern, "s_wait_samplecnt", "s_wait_loadcnt", r"needs samplecnt\(0\)", "gfx1200")

    def test_a_load_may_overtake_a_sample(self):
        load = "image_load v4, v1, s[8:15] dmask:1 dim:SQ_RSRC_IMG_1D; s_waitcnt vmcnt(0)"
        pattern = self.prologue(11) + self.SAMPLE + "s_waitcnt vmcnt({});" + load
        self.assert_needs(pattern, 0, 1, r"overwrites v4.*needs vmcnt\(0\)", "gfx1100")


if __name__ == "__main__":
    unittest.main()
