#!/usr/bin/python3
"""Writes the seeds of the world readers' fuzz targets: seeds.py FOLDER makes FOLDER/TARGET/."""

import gzip
import importlib
import io
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np

TESTS = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(TESTS / "cli"))
files = importlib.import_module("world_files")


def own():
    data = TESTS / "data" / "formats"
    for parser, name in enumerate(["small-v1.cbw", "small-v1.cbw", "small.json", "drawtypes.tsv"]):
        yield parser, (data / name).read_bytes()
    yield 2, b'{"blocks": {"a": "clear"}, "chunks": [{"at": [0, 1, 2], "runs": "a air*4095"}]}'
    yield 3, b'{"mine:*_a?": "opaque"}'
    yield 3, b"# ores\nmine:ore_* opaque\nglass = clear\n"
    yield 3, b"minecraft:oak_slab[type=double, waterlogged=true] clear\n*_sla[a-c][type=top] air\n"
    yield 4, b"-16,0,-16:32,64,32"


def minecraft():
    names = [files.state(f"a:{i}") for i in range(17)]
    special = [files.state("oak_slab", type="double"), {"id": "snow", "properties": {"layers": 8}}]
    small = files.column(0, 0, [files.section(-1, ["piston[extended=true]"])])
    yield 0, small
    yield 0, files.column(0, 0, [files.section(1, special)])
    for version in (1976, 2586):
        yield 0, files.column(1, 0, [files.section(0, names, version=version)], version)
    yield 0, files.numbered_column(0, 0, [(1, 0), (33, 8), (300, 2)])
    for layout in files.NUMBERED_LAYOUTS.values():
        yield 0, files.old_column(0, 0, layout([(1, 0), (33, 8), (5000, 2)]))
    for file in sorted((TESTS / "data" / "saves").rglob("r.0.0.mc?")):
        region = file.read_bytes()
        yield 0, zlib.decompressobj().decompress(region[8192 + 5 :])
    for layout in files.FORGE_TABLES.values():
        forge = layout({"minecraft:stone": 11, "mod:ore": 165})
        yield 4, files.nbt({"Data": {"RandomSeed": 1, "GameRules": {}}, "FML": forge})
    for version in (2, 3):
        yield 1, files.schem((2, 1, 2), ["air", "a_slab[type=double]"], [0, 1, 1, 0], version)
    litematic = files.litematic(((0, 3, 0), (2, -2, 1), ["air", "stone"], [0, 1, 1, 0]))
    yield 1, litematic
    yield 1, gzip.compress(litematic)
    for method in files.COMPRESS:
        region = files.region({(0, 0): small}, method)
        yield 2, region[:8] + region[8192:]
    yield 3, files.region({(0, 0): small, (1, 0): small})
    for version, grid in ((1, 0), (3, 2), (3, 16)):
        yield 5, files.linear({(0, 0): small, (0, 17): small}, version, grid)


def other():
    nodes = {(1, 0, 0): "default:stone", (2, 0, 0): "ignore"}
    for version in (25, 28, 29):
        yield 0, files.map_block(nodes, version=version)
    table, arrays = files.map_block_parts(nodes)
    yield 1, b"\x08" + bytes(6) + table + b"\2\2" + arrays[:17]
    scene = files.vox(
        files.vox_model((3, 2, 2), [(0, 0, 0, 1), (2, 1, 1, 2)]),
        files.vox_transform(0, 1),
        files.vox_group(1, 2, 3),
        files.vox_transform(2, 3, layer=1, _t="5 -6 7", _r="17"),
        files.vox_shape(3, 0),
        files.vox_chunk("LAYR", 2, {"_hidden": "1"}, -1),
        files.vox_chunk("MATL", 2, {"_type": "_blend", "_alpha": "0.5"}),
    )
    yield 2, scene
    yield 2, files.vox(files.teardown_model(np.arange(24).reshape(2, 3, 4) % 5))
    yield 4, scene
    for kind in ("u1", ">i2", "f4"):
        buffer = io.BytesIO()
        np.save(buffer, np.arange(12).reshape(2, 3, 2).astype(kind))
        yield 3, buffer.getvalue()
    for columns in ("pos", "xyz"):
        with tempfile.TemporaryDirectory() as folder:
            files.write_luanti(Path(folder), {(0, -1, 2): files.map_block(nodes)}, columns)
            yield 4, (Path(folder) / "map.sqlite").read_bytes()
    yield 4, files.region({(0, 0): files.solid_column(0, 0)})
    region = files.region({(0, 0): files.solid_column(0, 0)})
    yield 4, files.zipped({"a/level.dat": files.nbt({}), "a/DIM-1/region/r.0.0.mca": region})
    yield (
        4,
        files.zipped({"w\\dimensions\\a\\b\\region\\r.0.0.mca": b"", "w_nether/level.dat": b""}),
    )
    yield 4, files.zipped({"w/world.mt": b"backend = leveldb", "w/map.db/CURRENT": b"MANIFEST-1"})
    with tempfile.TemporaryDirectory() as folder:
        files.write_luanti(Path(folder), {(0, -1, 2): files.map_block(nodes)})
        database = (Path(folder) / "map.sqlite").read_bytes()
        yield 4, files.zipped({"map.sqlite": database, "map.sqlite-journal": bytes(512)})
    column = {(0, 0): files.solid_column(0, 0)}
    yield (
        4,
        files.zipped(
            {"r.0.0.linear": files.linear(column), "r.1.0.mca.bak": b"", "r.2.0.mcr": b""}
        ),
    )
    yield 4, b"version https://git-lfs.github.com/spec/v1\n"
    yield 4, files.zipped({"N42E001.hgt": bytes(8), "notes.txt": b""})
    yield 6, b"-16773121"
    yield 5, b"gameid = minetest\nbackend = sqlite3\n"


def heights():
    slope = np.arange(48).reshape(6, 8)
    yield 0, b"N42E001.hgt\n8\n\n" + np.array([900, 910, -32768, 905], ">i2").tobytes()
    yield 0, b"tile\n\n30,0.5\n" + slope.astype(">i2").tobytes()
    yield 1, b"a.png\n2\n\n" + files.grey_png(slope)
    yield 1, b"a.png\n\n90,0.25\n" + files.grey_png(slope, void=9)


for target in (own, minecraft, other, heights):
    corpus = Path(sys.argv[1]) / f"worlds-{target.__name__}"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, (parser, seed) in enumerate(target()):
        (corpus / f"seed-{number}").write_bytes(bytes([parser]) + seed)
