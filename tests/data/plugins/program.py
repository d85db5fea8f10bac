"""A culler that keeps every chunk, written from docs/protocol.md alone. To make it misbehave,
$EACH_FRAME, the text option `do` and $AT_START are run as Python."""

import json
import os
import signal  # noqa: F401
import struct
import subprocess  # noqa: F401
import sys
import time  # noqa: F401

description = {
    "protocol": 1,
    "name": "program",
    "options": [
        {"key": "do", "type": "text"},
        {"key": "shape", "type": "choice", "choices": "cube|cylinder|sphere"},
    ],
    "stages": ["all"],
    "counters": ["loads", "top", "evicted"],
    "tests_boxes": True,
}
chunks, played = set(), 0
exec(os.environ.get("AT_START", ""))


def send(body, tag=b"DONE"):
    sys.stdout.buffer.write(tag + struct.pack("<I", len(body)) + body)
    sys.stdout.buffer.flush()


def edit(body):
    global loads
    at, count = 0, 0
    while at < len(body):
        kind, *pos = struct.unpack_from("<4i", body, at)
        at += 16 + (4292 if kind == 0 else 0)
        count += kind == 0
        loads += kind == 4
        if kind <= 3:
            (chunks.discard if kind == 3 else chunks.add)(tuple(pos))
    return struct.pack("<4Q", 1000000 * count, 0, 0, 0)


while header := sys.stdin.buffer.read(8):
    tag, body = header[:4], sys.stdin.buffer.read(struct.unpack("<I", header[4:])[0])
    reply = b""
    if tag == b"HELO":
        reply = json.dumps(description).encode()
    elif tag == b"OPEN":
        top, length = struct.unpack_from("<i", body, 24)[0], struct.unpack_from("<I", body, 44)[0]
        action, (shape,) = body[48 : 48 + length], struct.unpack_from("<d", body, 48 + length)
        chunks, loads = set(), 0
        reply = struct.pack("<3Id", 0, 0, int(shape), 0)
    elif tag == b"EDIT":
        reply = edit(body)
    elif tag == b"CULL":
        frame, evict = struct.unpack_from("<2Q", body)
        ns, lost, allocated, collections, kept = 2000000, 0, 0, 0, list(chunks)
        exec(action or os.environ.get("EACH_FRAME", ""))
        played += 1
        reply = struct.pack(
            "<8Q", ns, lost, allocated, collections, ns, loads, max(top, 0), evict > 0
        )
        reply += b"".join(struct.pack("<3i", *pos) for pos in kept)
    elif tag == b"TEST":
        reply = struct.pack("<4Q", 500000, 0, 0, 0) + bytes(len(body) // 48)
    elif tag == b"SIZE":
        reply = struct.pack("<Q", 50000000)
    send(reply)
