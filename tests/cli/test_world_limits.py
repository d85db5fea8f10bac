"""Worlds past a limit are refused at once, and sparse or plain ones cost little."""

import json
import resource
import struct
import zlib

import pytest
import world_files as files
import zstandard
from world_files import info


@pytest.fixture
def capped(binary):
    """Options that cap a run's memory and CPU time. A sanitizer needs more of both."""
    sanitized = b"__asan_init" in binary.read_bytes()

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (30 if sanitized else 5,) * 2)
        if not sanitized:
            resource.setrlimit(resource.RLIMIT_AS, (200 << 20,) * 2)

    return {"preexec_fn": cap}


def boxes(*corners):
    listed = [{"block": "stone", "min": low, "max": high} for low, high in corners]
    return json.dumps({"blocks": {"stone": "opaque"}, "boxes": listed}).encode()


def deflated_zeroes(header, mebibytes):
    packer = zlib.compressobj(wbits=-15)
    piece = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    return header + piece * mebibytes


def nested_lists(depth):
    return b"\x0a\0\0\x09\0\0" + b"\x09\0\0\0\1" * depth


def npy_header(shape):
    text = f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text


def doubling_vox(levels):
    groups = [files.vox_group(node, node + 1, node + 1) for node in range(levels)]
    return files.vox(files.vox_model((1, 1, 1), []), *groups, files.vox_shape(levels, 0))


DOT = files.vox_model((1, 1, 1), [(0, 0, 0, 1)])
AIR_TABLE = b"\0\3air"
FAR = 2**31 - 1

PAST_A_LIMIT = {
    "box volume": lambda: boxes(([0] * 3, [10**6] * 3)),
    "all boxes": lambda: boxes(*[([0] * 3, [2000] * 3)] * 50),
    "box coordinates": lambda: boxes(([2 * 10**9, 0, 0], [2 * 10**9 + 1, 1, 1])),
    "JSON nesting": lambda: b"[" * 100000,
    "cbw chunks": lambda: files.cbw_file(AIR_TABLE, 1, 2**40),
    "cbw names": lambda: files.cbw_file(AIR_TABLE, 2**31, 0),
    "cbw coordinates": lambda: files.cbw_file(AIR_TABLE + files.varint(2**32 - 1), 1, 1),
    "npy volume": lambda: npy_header((10**5,) * 3),
    "npy coordinates": lambda: npy_header((10**17, 1, 1)),
    "vox nodes": lambda: doubling_vox(60),
    "vox coordinates": lambda: files.vox(
        DOT, files.vox_transform(0, 1, _t=f"{FAR} 0 0"), files.vox_shape(1, 0)
    ),
    "minecraft nesting": lambda: nested_lists(100000),
    "minecraft schematic size": lambda: deflated_zeroes(b"\x1f\x8b\x08" + bytes(7), 4000),
    "minecraft chunk size": lambda: files.region_of_payloads(
        {(0, 0): (2, deflated_zeroes(b"\x78\x9c", 900))}
    ),
    "minecraft coordinates": lambda: files.region({(0, 0): files.solid_column(FAR, 0)}),
    "minecraft schem volume": lambda: files.schem((65535,) * 3, ["air"], [0]),
    "minecraft litematic volume": lambda: files.litematic(
        ((0,) * 3, (-FAR - 1,) * 3, ["air"], [0])
    ),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_at_once(cullbench, tmp_path, capped, case):
    if case.startswith("minecraft"):
        files.skip_unless_built(cullbench, tmp_path, "minecraft")
    (tmp_path / "file").write_bytes(PAST_A_LIMIT[case]())
    message = cullbench("info", "file", code=1, **capped).stderr
    assert "file: " in message
    assert "limit" in message or "1000000000" in message


def test_a_map_block_that_inflates_too_far_is_refused(cullbench, tmp_path, capped):
    files.skip_unless_built(cullbench, tmp_path, "luanti")
    bomb = b"\x1d" + zstandard.ZstdCompressor().compress(bytes(40 << 20))
    world = files.write_luanti(tmp_path / "w", {(0, 0, 0): bomb})
    assert "limit" in cullbench("info", world, code=1, **capped).stderr


def test_a_huge_file_is_refused_unread(cullbench, tmp_path, capped):
    with open(tmp_path / "file", "wb") as file:
        file.truncate(2**31)
    assert "limit" in cullbench("info", "file", code=1, **capped).stderr


def test_chunks_far_apart_and_a_huge_box_cost_little(cullbench, tmp_path, capped):
    far = boxes(([-30000000, 0, 0], [-29999999, 1, 1]), ([1, 1, 1], [2047, 127, 2047]))
    (tmp_path / "w.json").write_bytes(far)
    cullbench("import", "w.json", "-o", "w.cbw", **capped)
    assert info(cullbench, "w.cbw", **capped)["non_air_blocks"] == 1 + 2046 * 126 * 2046
    assert (tmp_path / "w.cbw").stat().st_size < 2 << 20
    found = info(cullbench, "w.cbw", "--crop", "0,0:2000,2000", **capped)
    assert found["non_air_blocks"] == 1999 * 126 * 1999


@pytest.mark.posix
def test_json_too_large_for_memory_is_not_called_invalid(cullbench, binary, tmp_path, capped):
    if b"__asan_init" in binary.read_bytes():
        pytest.skip("a sanitizer cannot run with its memory capped")
    (tmp_path / "w.json").write_text('{"entities": [' + "0," * 4_000_000 + "0]}")
    assert "w.json: out of memory" in cullbench("info", "w.json", code=1, **capped).stderr


@pytest.mark.posix
def test_running_out_of_memory_leaves_earlier_outputs_alone(cullbench, binary, tmp_path, capped):
    if b"__asan_init" in binary.read_bytes():
        pytest.skip("a sanitizer cannot run with its memory capped")
    (tmp_path / "w.json").write_bytes(boxes(([0, 0, 0], [16, 16, 16])))
    (tmp_path / "old.csv").write_text("earlier")
    # The ray caster keeps a record for each pixel that it shades.
    view = ["--path", "orbit", "--frames", 1, "--screen", "16384x16384", "--sun", "30,-50"]
    run = ["run", "--world", "w.json", *view, "--culler", "frustum", "--truth", "-o", "old.csv"]
    assert cullbench(*run, code=1, **capped).stderr.endswith("cullbench: error: out of memory\n")
    assert not list(tmp_path.glob("*.tmp"))
    assert (tmp_path / "old.csv").read_text() == "earlier"
