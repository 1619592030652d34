"""Just enough of ELF to compare code objects, written apart from Swell's own reader."""

import struct


def sections(file):
    """Maps each section's name to its address and its bytes."""
    (table,) = struct.unpack_from("<Q", file, 40)
    count, names = struct.unpack_from("<HH", file, 60)
    headers = [struct.unpack_from("<IIQQQQ", file, table + 64 * at) for at in range(count)]
    found = {}
    for name, kind, _, address, offset, size in headers:
        start = headers[names][4] + name
        found[file[start : file.index(0, start)].decode()] = (
            address,
            bytes(size) if kind == 8 else file[offset : offset + size],
        )
    return found


def code_of(file):
    return sections(file).get(".text", (0, b""))[1]


def symbols(file):
    """Maps each symbol's name to its address and the bytes that it covers."""
    parts = sections(file)
    table, names = parts[".symtab"][1], parts[".strtab"][1]
    homes = list(parts.values())
    found = {}
    for name, _, _, home, address, size in struct.iter_unpack("<IBBHQQ", table):
        if name and 0 < home < len(homes):
            start, content = homes[home]
            found[names[name : names.index(0, name)].decode()] = (address, content[address - start :][:size])
    return found
