"""Writers of small worlds in other programs' formats, which share no code with the readers."""

import contextlib
import ctypes
import ctypes.util
import gzip
import io
import itertools
import json
import sqlite3
import struct
import zipfile
import zlib

import lz4.block
import numpy as np
import pytest
import zstandard

XXHASH = ctypes.CDLL(ctypes.util.find_library("xxhash"))
XXHASH.XXH3_64bits.restype = ctypes.c_uint64
XXHASH.XXH32.restype = ctypes.c_uint32
XXHASH.XXH64.restype = ctypes.c_uint64


def info(cullbench, *args, **options):
    return json.loads(cullbench("info", *args, "--json", "-", **options).stdout)


def block_at(cullbench, world, at, *args):
    found = info(cullbench, world, "--at", ",".join(map(str, at)), *args)
    return found["block"], found["block_class"]


def skip_unless_built(cullbench, folder, feature):
    """Skips the test if the program says that it lacks "minecraft" or "luanti"."""
    probe = folder / "probe"
    probe.write_bytes({"minecraft": b"\x1f\x8b", "luanti": b"SQLite format 3\0"}[feature])
    message = cullbench("info", probe, code=1).stderr
    probe.unlink()
    if "this build cannot read" in message:
        assert "-dev" in message
        pytest.skip(f"built without {feature}")


def zipped(members, method=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def varint(value):
    out = bytearray()
    while value >= 128:
        out.append(value & 127 | 128)
        value >>= 7
    return bytes([*out, value])


# ---- .cbw, from docs/cbw.md ----


def cbw_file(body, block_count, chunk_count, version=1):
    def xxh3(data):
        return struct.pack("<Q", XXHASH.XXH3_64bits(data, ctypes.c_size_t(len(data))))

    sizes = struct.pack("<IIQQ", version, block_count, chunk_count, len(body) + 48)
    header = b"\x89CBW\r\n\x1a\n" + sizes
    return header + xxh3(header) + body + xxh3(body)


# ---- NBT ----


class Tag:
    def __init__(self, kind, payload):
        self.kind, self.payload = kind, payload


def byte(value):
    return Tag(1, struct.pack(">b", value))


def short(value):
    return Tag(2, struct.pack(">H", value))


def longs(values):
    return Tag(12, struct.pack(f">i{len(values)}Q", len(values), *values))


def tag(value):
    if isinstance(value, Tag):
        return value
    if isinstance(value, int):
        return Tag(3, struct.pack(">i", value))
    if isinstance(value, bytes):
        return Tag(7, struct.pack(">i", len(value)) + value)
    if isinstance(value, str):
        return Tag(8, struct.pack(">H", len(value.encode())) + value.encode())
    if isinstance(value, list):
        items = [tag(item) for item in value]
        head = struct.pack(">bi", items[0].kind if items else 0, len(items))
        return Tag(9, head + b"".join(item.payload for item in items))
    members = [(tag(key), tag(item)) for key, item in value.items()]
    return Tag(10, b"".join(bytes([v.kind]) + k.payload + v.payload for k, v in members) + b"\0")


def nbt(root):
    return b"\x0a\0\0" + tag(root).payload


def pack_indices(indices, bits, spanning):
    if spanning:
        whole = sum(int(index) << (i * bits) for i, index in enumerate(indices))
        return longs([whole >> at & (2**64 - 1) for at in range(0, len(indices) * bits, 64)])
    groups = [indices[at : at + 64 // bits] for at in range(0, len(indices), 64 // bits)]
    return longs([sum(int(v) << (i * bits) for i, v in enumerate(group)) for group in groups])


# ---- Minecraft ----


def state(name, **properties):
    return {"Name": name, **({"Properties": properties} if properties else {})}


def section(y, palette, indices=None, version=3700):
    """By default block i is entry i, and the rest are entry 0."""
    if indices is None:
        indices = [*range(len(palette)), *[0] * (4096 - len(palette))]
    data = pack_indices(indices, max(4, (len(palette) - 1).bit_length()), version < 2529)
    if version < 2844:
        return {"Y": byte(y), "Palette": palette, "BlockStates": data}
    states = {"palette": palette, **({"data": data} if len(palette) > 1 else {})}
    return {"Y": byte(y), "block_states": states}


def column(x, z, sections, version=3700, status="minecraft:full", **more):
    body = {"xPos": x, "zPos": z, "Status": status, **more}
    if version < 2844:
        return nbt({"Level": {**body, "Sections": sections}, "DataVersion": version})
    return nbt({**body, "sections": sections, "DataVersion": version})


def solid_column(x, z, name="minecraft:stone", **more):
    return column(x, z, [section(0, [state(name)])], **more)


def array_of(values, bits):
    if bits == 4:
        return bytes((values[0::2] & 15 | (values[1::2] & 15) << 4).tolist())
    return (values % 2**bits).astype({8: "u1", 16: ">u2"}[bits]).tobytes()


def ids_and_data(blocks):
    """`blocks` are the (id, data) pairs that start a section."""
    return np.array(blocks + [(0, 0)] * (4096 - len(blocks))).T


def split_layout(**tags):
    """Each tag holds some bits of the id or of the data: (0 or 1, the lowest bit, how many)."""

    def write(blocks):
        values = ids_and_data(blocks)
        return {tag: array_of(values[of] >> low, bits) for tag, (of, low, bits) in tags.items()}

    return write


def palette_layout(blocks):
    ids, data = ids_and_data(blocks)
    states, indices = np.unique(ids << 4 | data, return_inverse=True)
    palette = Tag(11, struct.pack(f">i{len(states)}i", len(states), *states))
    return {"Blocks": array_of(indices >> 4, 8), "Data": array_of(indices, 4), "Palette": palette}


OWN_TAGS = {"Blocks": (0, 0, 8), "Add": (0, 8, 4), "Data": (1, 0, 4)}
# From each mod's own writer.
NUMBERED_LAYOUTS = {
    "NotEnoughIDs 1.7": split_layout(Blocks16=(0, 0, 16), Data=(1, 0, 4)),
    "NotEnoughIDs GTNH": split_layout(Blocks16=(0, 0, 16), Data16=(1, 0, 16)),
    "NotEnoughIDs with a fallback": split_layout(Blocks16=(0, 0, 16), **OWN_TAGS),
    "NotEnoughIDs 1.12": split_layout(Add2=(0, 12, 4), **OWN_TAGS),
    "EndlessIDs": split_layout(
        BlocksB2Hi=(0, 12, 4), BlocksB3=(0, 16, 8), Data1High=(1, 4, 4), Data2=(1, 8, 8), **OWN_TAGS
    ),
    "JustEnoughIDs": palette_layout,
}


def id_pairs(names, mark=""):
    return [{"K": mark + name, "V": number} for name, number in names.items()]


def forge_items(names):
    """The game's own items have no name, only a class."""
    parts = [(*name.split(":"), number) for name, number in names.items()]
    return [
        {"ModId": "Minecraft", "ItemId": number}
        if mod == "minecraft"
        else {"ModId": mod, "ItemId": number, "ForcedName": name}
        for mod, name, number in parts
    ]


# The FML tag of level.dat, from {name: id}. Items have ids of their own, which are not blocks'.
ITEMS = {"mod:item": 7}
FORGE_TABLES = {
    "1.6": lambda names: {"ModItemData": forge_items(names)},
    "1.7": lambda names: {"ItemData": id_pairs(ITEMS, "\2") + id_pairs(names, "\1")},
    "1.8": lambda names: {"Registries": {"fml:blocks": {"ids": id_pairs(names)}}},
    "1.12": lambda names: {
        "Registries": {
            "minecraft:items": {"ids": id_pairs(ITEMS)},
            "minecraft:blocks": {"ids": id_pairs(names)},
        }
    },
}


def old_column(x, z, arrays, version=None, **more):
    level = {"xPos": x, "zPos": z, "Sections": [{"Y": byte(0), **arrays}], **more}
    return nbt({"Level": level, **({"DataVersion": version} if version else {})})


def numbered_column(x, z, blocks, populated=1, **more):
    arrays = split_layout(**OWN_TAGS)(blocks)
    return old_column(x, z, arrays, TerrainPopulated=byte(populated), **more)


def lz4_blocks(data, block_size=1024):
    out = b""
    for number, at in enumerate(range(0, len(data), block_size)):
        piece = data[at : at + block_size]
        stored = number % 2
        packed = piece if stored else lz4.block.compress(piece, store_size=False)
        check = XXHASH.XXH32(piece, ctypes.c_size_t(len(piece)), ctypes.c_uint32(0x9747B28C))
        head = struct.pack(
            "<BIII", 0x10 if stored else 0x20, len(packed), len(piece), check % 2**28
        )
        out += b"LZ4Block" + head + packed
    return out + b"LZ4Block\x10" + bytes(12)


COMPRESS = {1: gzip.compress, 2: zlib.compress, 3: bytes, 4: lz4_blocks}


def region_of_payloads(payloads, short_lengths=False):
    """From {(x, z): (method, compressed bytes)}. The last sector is not padded."""
    out = bytearray(8192)
    for (x, z), (method, data) in payloads.items():
        out += bytes(-len(out) % 4096)
        entry = len(out) // 4096 << 8 | min(255, (len(data) + 4100) // 4096)
        struct.pack_into(">I", out, 4 * (x % 32 + z % 32 * 32), entry)
        out += struct.pack(">IB", len(data) + (not short_lengths), method) + data
    return bytes(out)


def region(columns, method=2, **options):
    payloads = {at: (method, COMPRESS[method](data)) for at, data in columns.items()}
    return region_of_payloads(payloads, **options)


LINEAR_SIGNATURE = bytes.fromhex("c3ff13183cca9d9a")


def linear(columns, version=1, grid=8, compress=None):
    """From {(x, z): NBT}, as LINEAR.md and LINEARv2.md of LinearRegionFileFormatTools describe."""
    compress = compress or zstandard.ZstdCompressor(write_checksum=True).compress
    slots = {(x % 32, z % 32): data for (x, z), data in columns.items()}
    if version < 3:
        ordered = [slots.get((x, z), b"") for z in range(32) for x in range(32)]
        table = b"".join(struct.pack(">II", len(data), 7) for data in ordered)
        stream = compress(table + b"".join(ordered))
        body = struct.pack(">bhIQ", 1, len(slots), len(stream), 0) + stream
    else:
        side, streams = 32 // grid, []
        for x0, z0 in itertools.product(range(0, 32, side), repeat=2):
            own = [slots.get((x0 + x, z0 + z), b"") for x in range(side) for z in range(side)]
            plain = b"".join(struct.pack(">IQ", len(d) + 8 if d else 0, 7) + d for d in own)
            streams.append(compress(plain) if any(own) else b"")
        hashes = [XXHASH.XXH64(s, ctypes.c_size_t(len(s)), ctypes.c_uint64(0)) for s in streams]
        table = [struct.pack(">IbQ", len(s), 1, h) for s, h in zip(streams, hashes, strict=True)]
        body = bytes([grid]) + bytes(8 + 128) + b"\4some\0\0\0\1\0" + b"".join(table + streams)
    return LINEAR_SIGNATURE + bytes([version]) + bytes(8) + body + LINEAR_SIGNATURE


def write_regions(folder, columns, **options):
    folder.mkdir(parents=True, exist_ok=True)
    for home in {(x >> 5, z >> 5) for x, z in columns}:
        own = {(x, z): data for (x, z), data in columns.items() if (x >> 5, z >> 5) == home}
        (folder / "r.{}.{}.mca".format(*home)).write_bytes(region(own, **options))
    return folder


def schem(size, palette, indices, version=2):
    root = {"Version": version}
    root.update(zip(("Width", "Height", "Length"), map(short, size), strict=True))
    names = {name: index for index, name in enumerate(palette)}
    data = b"".join(map(varint, indices))
    if version == 3:
        return nbt({"Schematic": {**root, "Blocks": {"Palette": names, "Data": data}}})
    return nbt({**root, "Palette": names, "BlockData": data})


def litematic(*regions):
    """Each region is (position, size, palette, indices)."""
    parts = {
        f"part {number}": {
            "Position": dict(zip("xyz", position, strict=True)),
            "Size": dict(zip("xyz", size, strict=True)),
            "BlockStatePalette": [state(name) for name in palette],
            "BlockStates": pack_indices(indices, max(2, (len(palette) - 1).bit_length()), True),
        }
        for number, (position, size, palette, indices) in enumerate(regions)
    }
    return nbt({"Version": 6, "Regions": parts})


# ---- Luanti ----


def map_block_parts(nodes, fill="air"):
    """The table of names and the node arrays, from {(x, y, z): name}."""
    names = [fill, *sorted(set(nodes.values()) - {fill})]
    ids = np.zeros((16, 16, 16), ">u2")
    for (x, y, z), name in nodes.items():
        ids[z, y, x] = 7 * names.index(name)
    table = struct.pack(">BH", 0, len(names))
    for number, name in enumerate(names):
        table += struct.pack(">HH", 7 * number, len(name)) + name.encode()
    return table, ids.tobytes() + bytes(8192)


def map_block(nodes, fill="air", version=29, flags=0, padding=0):
    table, arrays = map_block_parts(nodes, fill)
    timers = b"\x0a\0\0"
    if version == 29:
        plain = bytes([flags]) + bytes(6) + table + b"\2\2" + arrays + bytes(4) + timers
        plain += bytes(padding)
        return b"\x1d" + zstandard.ZstdCompressor(write_content_size=False).compress(plain)
    head = bytes([version, flags]) + (b"\xff\xff" if version >= 27 else b"") + b"\2\2"
    one_object = b"\0\0\1\7" + bytes(12) + b"\0\3abc"
    streams = zlib.compress(arrays) + zlib.compress(b"\0")
    return head + streams + one_object + bytes(4) + table + timers


def write_luanti(folder, blocks, columns="pos", options=""):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "world.mt").write_text("gameid = minetest\nbackend = sqlite3\n")
    with contextlib.closing(sqlite3.connect(folder / "map.sqlite")) as database, database:
        database.execute("PRAGMA synchronous=OFF")
        if columns == "pos":
            database.execute(f"CREATE TABLE blocks (pos INT PRIMARY KEY, data BLOB) {options}")
            rows = [((z << 24) + (y << 12) + x, data) for (x, y, z), data in blocks.items()]
            database.executemany("INSERT INTO blocks VALUES (?, ?)", rows)
        else:
            fields = "x INTEGER, y INTEGER, z INTEGER, data BLOB, PRIMARY KEY (x, z, y)"
            database.execute(f"CREATE TABLE blocks ({fields}) {options}")
            rows = [(*at, data) for at, data in blocks.items()]
            database.executemany("INSERT INTO blocks VALUES (?, ?, ?, ?)", rows)
    return folder


# ---- MagicaVoxel ----


def vox_chunk(name, *parts):
    """A part is an int, a dict of strings, or bytes."""

    def encode(part):
        if isinstance(part, dict):
            words = [word.encode() for pair in part.items() for word in pair]
            return encode(len(part)) + b"".join(encode(len(word)) + word for word in words)
        return struct.pack("<i", part) if isinstance(part, int) else part

    content = b"".join(map(encode, parts))
    return name.encode() + struct.pack("<II", len(content), 0) + content


def vox_model(size, voxels):
    data = b"".join(bytes(voxel) for voxel in voxels)
    return vox_chunk("SIZE", *size) + vox_chunk("XYZI", len(voxels), data)


def teardown_model(cells):
    """From an array of colours, indexed by x, y and z."""
    packer = zlib.compressobj()
    stream = packer.compress(cells.astype("u1").tobytes("F")) + packer.flush(zlib.Z_SYNC_FLUSH)
    return vox_chunk("SIZE", *cells.shape) + vox_chunk("TDCZ", *cells.shape, stream)


def vox_transform(node, child, layer=-1, hidden="0", **frame):
    return vox_chunk("nTRN", node, {"_hidden": hidden}, child, -1, layer, 1, frame)


def vox_group(node, *children):
    return vox_chunk("nGRP", node, {}, len(children), *children)


def vox_shape(node, model):
    return vox_chunk("nSHP", node, {}, 1, model, {})


def vox(*chunks):
    body = b"".join(chunks)
    return b"VOX \x96\0\0\0MAIN" + struct.pack("<II", 0, len(body)) + body


def grey_png(values, bits=16, void=None):
    """A PNG with a pixel for each value. Those equal to `void` are transparent."""

    def part(name, body):
        return (
            struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
        )

    rows = b"".join(b"\0" + row.astype(f">u{bits // 8}").tobytes() for row in values)
    return (
        b"\x89PNG\r\n\x1a\n"
        + part(b"IHDR", struct.pack(">IIB4x", values.shape[1], values.shape[0], bits))
        + (b"" if void is None else part(b"tRNS", struct.pack(">H", void)))
        + part(b"IDAT", zlib.compress(rows))
        + part(b"IEND", b"")
    )
