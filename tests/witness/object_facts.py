"""What a code object says of its kernels, as LLVM's tools and AMD's comgr library read it."""

import ctypes
import ctypes.util
import re
import struct
import tempfile
from pathlib import Path

from harness import Failure, execute
from witness.elf_sections import symbols


def inspect(file, *command):
    with tempfile.NamedTemporaryFile() as copy:
        Path(copy.name).write_bytes(file)
        return execute(*command, copy.name).decode()


def metadata(file):
    """As LLVM prints it, with the keys in order."""
    text = inspect(file, "llvm-readelf-22", "--notes")
    return re.sub(
        r" *- \.args: +\[\]\n *(?=\.)", "  - ", re.sub(r" *(?<!- )\.args: +\[\]\n", "", text[text.index("---") :])
    )


def descriptors(file):
    """Each descriptor's dwords, with the kernel's place made independent of the layout."""
    found = {}
    for name, (address, content) in (table := symbols(file)).items():
        if name.endswith(".kd"):
            dwords = list(struct.unpack("<16I", content))
            dwords[4:6] = [address + struct.unpack_from("<q", content, 16)[0] - table[name[:-3]][0]]
            found[name] = dwords
    return found


def without_what_the_code_decides(dwords):
    lds, _, kernarg, _, entry, *reserved, _, resources1, resources2, properties, last = dwords
    if properties & 1:  # with a scratch descriptor Swell asks for flat scratch too, which leaves less room to preload
        properties &= 0xFFFF
    return [lds, kernarg, entry, *reserved, hex(resources1 >> 10), hex(resources2 >> 13), hex(properties >> 6), last]


def inputs(dwords):
    """Swell asks only for those that the code reads. On gfx803 it always asks for flat scratch, which is left out."""
    resources2, properties = dwords[-3:-1]
    enabled = properties & 0x1F | (resources2 >> 7 & 15) << 8 | (1 << (resources2 >> 11 & 3)) - 1 << 12
    return {bit for bit in range(16) if enabled >> bit & 1}


class Comgr:
    EXECUTABLE, SYMBOL_SIZE = 8, 3

    def __init__(self, file):
        self.library = ctypes.CDLL(ctypes.util.find_library("amd_comgr") or "libamd_comgr.so.2")
        self.data = self.make("create_data", self.EXECUTABLE)
        self.call("set_data", self.data, ctypes.c_size_t(len(file)), file)

    def call(self, name, *arguments):
        if status := getattr(self.library, f"amd_comgr_{name}")(*arguments):
            raise Failure(f"amd_comgr_{name} gives {status}")

    def make(self, name, *arguments):
        self.call(name, *arguments, ctypes.byref(handle := ctypes.c_uint64()))
        return handle

    def text(self, *path):
        node = self.make("get_data_metadata", self.data)
        for step in path:
            is_key = isinstance(step, str)
            node = self.make(
                "metadata_lookup" if is_key else "index_list_metadata",
                node,
                step.encode() if is_key else ctypes.c_size_t(step),
            )
        self.call("get_metadata_string", node, ctypes.byref(size := ctypes.c_size_t()), None)
        self.call("get_metadata_string", node, ctypes.byref(size), buffer := ctypes.create_string_buffer(size.value))
        return buffer.value.decode()

    def size_of(self, name):
        return self.make(
            "symbol_get_info", self.make("symbol_lookup", self.data, name.encode()), self.SYMBOL_SIZE
        ).value
