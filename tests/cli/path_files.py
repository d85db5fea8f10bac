"""What the tests of paths share."""

import json
import math

import numpy as np

HEADER = ["t", "x", "y", "z", "yaw", "pitch"]
ROWS = [[0, 20.508, 70.62, -1137.5, -156.54, -2.46], [0.5, 21.25, 71, -1138.125, 150, 0]]
CLEAN = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def table(separator=",", header=HEADER, rows=ROWS, cell=str):
    lines = [separator.join(header)] + [separator.join(map(cell, row)) for row in rows]
    return "\n".join(lines) + "\n"


def reader(cullbench, tmp_path):
    """The frames that a file gives, or the message if an exit code is expected."""

    def run(content, *options, code=0):
        source, target = tmp_path / "mon trajet é.txt", tmp_path / "out.json"
        source.write_bytes(content.encode() if isinstance(content, str) else content)
        target.unlink(missing_ok=True)
        done = cullbench("import", source, "-o", target, *options, code=code)
        if code == 0:
            return json.loads(target.read_text())["frames"]
        assert not target.exists()
        assert code == 2 or source.name in done.stderr
        return done.stderr

    return run


def column(frames, key):
    return [frame.get(key, 0) for frame in frames]


def turn(axis, radians):
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[i, i] = matrix[j, j] = math.cos(radians)
    matrix[j, i], matrix[i, j] = math.sin(radians), -math.sin(radians)
    return matrix


def forward_and_up(frame):
    yaw, pitch, roll = (math.radians(frame.get(key, 0)) for key in ("yaw", "pitch", "roll"))
    forward = np.array([-math.sin(yaw), -math.tan(pitch), math.cos(yaw)]) * math.cos(pitch)
    right = np.array([-math.cos(yaw), 0, -math.sin(yaw)])
    return [forward, np.cross(right, forward) * math.cos(roll) + right * math.sin(roll)]
