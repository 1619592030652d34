"""What the OpenCL driver offers only with ROCm's device library. test_opencl.py runs it under `swell exec`."""

import ctypes
import os
import unittest

import numpy as np

from run.image_model import Format, Image, Sampler, all_formats, all_samplers

os.environ["PYOPENCL_NO_CACHE"] = "1"
import pyopencl as cl  # noqa: E402

COUNT = 6
# PyOpenCL lacks this order, makes no array of lines, and copies lines only by its private functions.
CL_ARGB = 0x10B7
CREATE_IMAGE = ctypes.CFUNCTYPE(*[ctypes.c_void_p] * 7)(("clCreateImage", ctypes.CDLL("libOpenCL.so.1")))
TYPES, FLAGS = cl.mem_object_type, cl.mem_flags
# The type in the API, a size, whether the last of that is of layers, and which components make a coordinate.
SHAPES = {
    "image1d_t": (TYPES.IMAGE1D, (9,), False, "x"),
    "image2d_t": (TYPES.IMAGE2D, (70, 3), False, "xy"),
    "image3d_t": (TYPES.IMAGE3D, (5, 3, 4), False, "xyzw"),
    "image1d_array_t": (TYPES.IMAGE1D_ARRAY, (6, 4), True, "xy"),
    "image2d_array_t": (TYPES.IMAGE2D_ARRAY, (3, 5, 2), True, "xyzw"),
    "image1d_buffer_t": (TYPES.IMAGE1D_BUFFER, (11,), False, "x"),
}
SUFFIXES = {np.float32: ("f", "float4"), np.int32: ("i", "int4"), np.uint32: ("ui", "uint4")}
RGBA_FLOAT = Format("RGBA", "FLOAT")
SOURCE = """
#define ID get_global_id(0)
kernel void literal(read_only image2d_t image, global float4* at, global float4* colours) {
  const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
  colours[ID] = read_imagef(image, sampler, at[ID].xy);
}
kernel void describe(read_only image2d_array_t image, global int* facts) {
  vstore8((int8)(get_image_dim(image), (int)get_image_array_size(image), get_image_channel_order(image),
                 get_image_channel_data_type(image), 0, 0, 0), 0, facts);
}
kernel void sums(global uint4* x) {
  const uint before = work_group_scan_inclusive_add(1u);
  x[ID] = (uint4)(get_sub_group_id(), sub_group_reduce_add(1u), before, get_num_sub_groups());
}
"""
for shape, (_, _, _, lanes) in SHAPES.items():
    for suffix, vector in SUFFIXES.values():
        SOURCE += f"""
kernel void read{suffix}_{shape}(read_only {shape} image, global int4* at, global {vector}* colours) {{
  colours[ID] = read_image{suffix}(image, at[ID].{lanes});
}}
kernel void write{suffix}_{shape}(write_only {shape} image, global int4* at, global {vector}* colours) {{
  write_image{suffix}(image, at[ID].{lanes}, colours[ID]);
}}"""
    if "buffer" not in shape:
        SOURCE += f"""
kernel void sample_{shape}(read_only {shape} image, sampler_t sampler, global float4* at, global float4* colours) {{
  colours[ID] = read_imagef(image, sampler, at[ID].{lanes});
}}"""


def codes_of(pixel_format):
    order = CL_ARGB if pixel_format.order == "ARGB" else getattr(cl.channel_order, pixel_format.order)
    return [order, getattr(cl.channel_type, pixel_format.type)]


class Features(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.context = cl.Context(cl.get_platforms()[0].get_devices())
        cls.queue = cl.CommandQueue(cls.context)
        program = cl.Program(cls.context, SOURCE).build("-cl-std=CL3.0")
        cls.kernels = {kernel.function_name: kernel for kernel in program.all_kernels()}

    def setUp(self):
        self.random = np.random.default_rng(2)

    def image(self, shape, pixel_format, placement=FLAGS.COPY_HOST_PTR):
        """The model's, and the device's."""
        image_type, size, is_array, _ = SHAPES[shape]
        model = Image.random(self.random, pixel_format, size, is_array)
        codes = codes_of(pixel_format)
        host, parent = model.pixels.ctypes.data, 0
        if image_type == TYPES.IMAGE1D_BUFFER:
            buffer = cl.Buffer(self.context, placement, hostbuf=model.pixels)
            host, parent, placement = None, buffer.int_ptr, 0
        description = (ctypes.c_size_t * 9)(image_type, *(*size, 0, 0)[:3], size[-1], 0, 0, 0, parent)
        handle = CREATE_IMAGE(self.context.int_ptr, placement, (ctypes.c_uint * 2)(*codes), description, host, None)
        self.assertIsNotNone(handle)
        return model, cl.MemoryObject.from_int_ptr(handle, retain=False)

    def launch(self, name, *arguments, local=None):
        """Arrays change in place. The last has a row for each work-item."""
        passed = [
            cl.Buffer(self.context, FLAGS.USE_HOST_PTR, hostbuf=each) if isinstance(each, np.ndarray) else each
            for each in arguments
        ]
        self.kernels[name].set_args(*passed)
        cl.enqueue_nd_range_kernel(self.queue, self.kernels[name], (len(arguments[-1]),), local)
        self.queue.finish()

    def pixels_of(self, model, image):
        pixels = np.empty_like(model.pixels)
        cl._cl._enqueue_read_image(self.queue, image, (0,), model.size, pixels)
        return pixels

    def indices(self, model):
        chosen = np.unravel_index(self.random.choice(np.prod(model.size), COUNT, replace=False), model.size)
        indices = np.zeros((COUNT, 4), np.int32)
        indices[:, : len(model.size)] = np.transpose(chosen)
        return indices, chosen[::-1]

    def test_kernels_read_and_write_every_format(self):
        for shape in SHAPES:
            for pixel_format in all_formats() if shape in ("image2d_t", "image1d_buffer_t") else [RGBA_FLOAT]:
                with self.subTest(shape=shape, format=pixel_format):
                    model, image = self.image(shape, pixel_format)
                    indices, places = self.indices(model)
                    suffix = SUFFIXES[pixel_format.colour_type][0]
                    colours = np.zeros((COUNT, 4), pixel_format.colour_type)
                    self.launch(f"read{suffix}_{shape}", image, indices, colours)
                    np.testing.assert_allclose(colours, pixel_format.colours_of(model.pixels[places]), 0, 1e-7)

                    colours = pixel_format.random_colours(self.random, COUNT)
                    self.launch(f"write{suffix}_{shape}", image, indices, colours)
                    model.pixels[places] = pixel_format.pixels_of(colours)
                    np.testing.assert_array_equal(self.pixels_of(model, image), model.pixels)

    def check_samples(self, name, shape, pixel_format, sampler, *sampler_argument):
        model, image = self.image(shape, pixel_format)
        points = model.random_coordinates(self.random, sampler, 32)
        colours = np.zeros_like(points)
        self.launch(name, image, *sampler_argument, points, colours)
        np.testing.assert_allclose(colours, [model.sample(sampler, point) for point in points], 0, 1e-4)

    def test_every_sampler_on_every_shape(self):
        for sampler in all_samplers():
            addressing = getattr(cl.addressing_mode, sampler.addressing)
            mode = cl.filter_mode.LINEAR if sampler.linear else cl.filter_mode.NEAREST
            made = cl.Sampler(self.context, sampler.normalised, addressing, mode)
            for shape in list(SHAPES)[:-1]:
                for pixel_format in (RGBA_FLOAT, Format("RG", "UNORM_INT8")):
                    with self.subTest(sampler=sampler, shape=shape, format=pixel_format):
                        self.check_samples(f"sample_{shape}", shape, pixel_format, sampler, made)

    def test_a_sampler_in_the_source_has_a_transparent_border(self):
        self.check_samples("literal", "image2d_t", RGBA_FLOAT, Sampler(True, "CLAMP", True))

    def test_kernels_see_an_images_size_and_format(self):
        for pixel_format in all_formats():
            model, image = self.image("image2d_array_t", pixel_format)
            facts = np.zeros((1, 8), np.int32)
            self.launch("describe", image, facts)
            self.assertEqual(list(facts[0, :5]), [*model.size, *codes_of(pixel_format)])

    def test_a_fill_writes_what_a_kernel_would(self):
        for pixel_format in all_formats():
            model, image = self.image("image3d_t", pixel_format)
            colour = pixel_format.random_colours(self.random, 1)[0]
            cl.enqueue_fill_image(self.queue, image, colour, (1, 1, 2), (3, 2, 2))
            model.pixels[2:4, 1:3, 1:4] = pixel_format.pixels_of(colour)
            np.testing.assert_array_equal(self.pixels_of(model, image), model.pixels, str(pixel_format))

    def test_rows_are_copied_to_layers_and_through_a_buffer(self):
        (plane, source), (layers, target) = (
            self.image("image2d_t", RGBA_FLOAT),
            self.image("image1d_array_t", RGBA_FLOAT),
        )
        cl._cl._enqueue_copy_image(self.queue, source, target, (60, 1), (2, 2), (4, 2))
        layers.pixels[2:4, 2:6] = plane.pixels[1:3, 60:64]
        buffer = cl.Buffer(self.context, FLAGS.READ_WRITE, 1024)
        cl.enqueue_copy(self.queue, buffer, source, offset=16, origin=(0, 0), region=(3, 2))
        cl._cl._enqueue_copy_buffer_to_image(self.queue, buffer, target, 16, (0, 0), (6, 1))
        layers.pixels[0] = plane.pixels[:2, :3].reshape(6, 4)
        np.testing.assert_array_equal(self.pixels_of(layers, target), layers.pixels)

    def test_a_map_brings_the_hosts_memory_into_step(self):
        model, image = self.image("image2d_t", RGBA_FLOAT, FLAGS.USE_HOST_PTR)
        cl.enqueue_fill_image(self.queue, image, np.full(4, 9, np.float32), (0, 0), model.size)
        access = cl.map_flags.READ | cl.map_flags.WRITE
        mapped, _, pitch, _ = cl.enqueue_map_image(self.queue, image, access, (0, 1), (70, 2), (2, 70, 4), np.float32)
        self.assertEqual((mapped.ctypes.data, pitch), (model.pixels[1].ctypes.data, 70 * 16))
        np.testing.assert_array_equal(mapped, 9)
        mapped[1] = 5
        mapped.base.release(self.queue)
        self.assertEqual(list(self.pixels_of(model, image)[:, 69, 3]), [9, 9, 5])

    def test_a_sub_group_is_a_wave(self):
        results = np.zeros((100, 4), np.uint32)
        self.launch("sums", results, local=(100,))
        name = cl.kernel_sub_group_info.MAX_SUB_GROUP_SIZE_FOR_NDRANGE
        size = self.kernels["sums"].get_sub_group_info(self.context.devices[0], name, (100,))
        waves = np.arange(100) // size
        expected = [waves, np.bincount(waves)[waves], np.arange(1, 101), np.full(100, waves[-1] + 1)]
        np.testing.assert_array_equal(results.T, expected)


if __name__ == "__main__":
    unittest.main()
