"""A reader of jitdump files, written from perf's specification and apart from the product's."""
import struct
from collections import namedtuple
from pathlib import Path

from support.tools import HOST

LOAD, MOVE, DEBUG, CLOSE, UNWINDING = range(5)
MAGIC = 0x4A695444
MACHINE = 183 if HOST == "aarch64" else 62  # as in an ELF header


class Load(namedtuple("Load", "name address code lines")):
    """lines: (address, file, line)"""

    def place(self, address):
        covering = [(file, line) for start, file, line in self.lines if start <= address]
        return covering[-1] if covering and covering[-1][1] else None


def only_dump():
    [path] = Path().glob("jit-*.dump")
    return path


def records(path):
    """(kind, offset, body)"""
    data = Path(path).read_bytes()
    magic, version, offset = struct.unpack_from("=III", data)
    assert (magic, version) == (MAGIC, 1)
    while offset < len(data):
        kind, size = struct.unpack_from("=II", data, offset)
        assert 16 <= size <= len(data) - offset
        yield kind, offset, data[offset + 16:offset + size]
        offset += size


def read_lines(body):
    lines, offset = [], 16
    for _ in range(struct.unpack_from("=Q", body, 8)[0]):
        address, line = struct.unpack_from("=QI", body, offset)
        end = body.index(0, offset + 16)
        lines.append((address, body[offset + 16:end].decode(), line))
        offset = end + 1
    return lines


def address_offsets(kind, body):
    """Where a record's body has addresses of code."""
    if kind != DEBUG:
        return [8, 16] if kind == LOAD else []
    offsets = [0, 16]
    for _, file, _ in read_lines(body):
        offsets.append(offsets[-1] + 16 + len(file.encode()) + 1)
    return offsets[:-1]


def loads(path=None):
    found, lines = [], []
    for kind, _, body in records(path or only_dump()):
        if kind == DEBUG:
            lines = read_lines(body)
        elif kind == LOAD:
            address, size = struct.unpack_from("=QQ", body, 16)
            name, _, code = body[40:].partition(b"\0")
            assert len(code) == size
            found.append(Load(name.decode(), address, code, lines))
            lines = []
    return found


def load_at(all_loads, address):
    [load] = [load for load in all_loads if 0 <= address - load.address < len(load.code)]
    return load


class Writer:
    """Makes a jitdump as another runtime would."""

    def __init__(self, pid=1, order="="):
        self.order = order
        self.data = bytearray(struct.pack(order + "6IQQ", MAGIC, 1, 40, MACHINE, 0, pid, 0, 0))
        self.pid, self.count, self.time = pid, 0, 0

    def record(self, kind, layout, *fields, rest=b""):
        body = struct.pack(self.order + layout, *fields) + rest
        self.data += struct.pack(self.order + "IIQ", kind, 16 + len(body), self.time) + body
        return self

    def lines(self, address, entries, count=None):
        rest = b"".join(struct.pack(self.order + "QII", at, line, 0) + file + b"\0"
                        for at, file, line in entries)
        return self.record(DEBUG, "QQ", address, count or len(entries), rest=rest)

    def load(self, name, address, code=b"\xc3"):
        self.count += 1
        return self.record(LOAD, "II4Q", self.pid, self.pid, address, address, len(code),
                           self.count, rest=name + b"\0" + code)

    def move(self, index, old, new, size):
        return self.record(MOVE, "II5Q", self.pid, self.pid, new, old, new, size, index)

    def save(self, path="made.dump"):
        Path(path).write_bytes(self.data)
        return path
