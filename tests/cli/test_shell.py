"""Bash completion, the manual, and how the scripts install packages."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from terminal import on_terminal

pytestmark = pytest.mark.posix


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pl", ["plot"]),
        ("plot --kind sw", ["sweep"]),
        ("render --frame w", ["worst"]),
        ("render --ch", ["--chunk"]),
        ("run --unit c", ["column"]),
        ("run --unit 3", ["32"]),
        ("run --opts n", ["none"]),
        ("run --path or", ["orbit"]),
        ("gen world mo", ["mountains"]),
    ],
)
def test_bash_completes_from_the_help(root, binary, tmp_path, line, expected):
    script = """source "$1/scripts/packaging/cullbench.bash"
        COMP_WORDS=(cullbench $3); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _cullbench "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}" """
    command = ["bash", "-c", script, "bash", root, binary, line]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).split() == expected


def test_the_manual_has_every_option_of_every_command(cullbench, root, binary):
    command = [sys.executable, root / "scripts/packaging/manual.py", binary]
    sections = subprocess.check_output(command, text=True).replace("\\-", "-").split("\n.SH ")
    names = re.findall(r"^  (\w+)  ", cullbench("--help").stdout, re.MULTILINE)
    assert {"run", "plot", "report"} <= set(names)
    for name in names:
        (section,) = (each for each in sections if each.startswith(f"CULLBENCH {name.upper()}\n"))
        for option in re.findall(r"^  (?:-., )?(--\S+)", cullbench(name, "--help").stdout, re.M):
            assert option in section


def mock_apt(folder, unavailable="nothing"):
    """An environment in which only `present` is installed, and apt-get logs what it installs."""
    mocks = {
        "dpkg-query": '[ "$4" = present ] && echo "install ok installed"',
        "apt-get": f'case " $* " in *" {unavailable} "*) exit 100;; esac; echo "$@" >>"$APT_LOG"',
        "sudo": 'exec "$@"',
    }
    for name, body in mocks.items():
        write_program(folder / name, body)
    return {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}", "APT_LOG": f"{folder}/apt.log"}


def write_program(file, body):
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{body}\n")
    file.chmod(0o755)


@pytest.mark.parametrize(
    ("unavailable", "code", "message"),
    [
        ("libleveldb-dev", 0, "without these optional packages: libleveldb-dev\n"),
        ("update", 0, "Building in build"),
        ("libcjson-dev", 1, "Cannot install: libcjson-dev. "),
    ],
)
def test_the_demo_needs_only_the_required_packages(root, tmp_path, unavailable, code, message):
    env = mock_apt(tmp_path, unavailable)
    for name in ["meson", "ninja", "build/cullbench"]:
        write_program(tmp_path / name, 'echo "$1"')
    (tmp_path / "scripts").mkdir()
    for name in ["demo", "prepare.sh"]:
        shutil.copy(root / "scripts" / name, tmp_path / "scripts")
    options = {"env": env, "stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    done = subprocess.run([tmp_path / "scripts/demo"], check=False, **options)
    assert done.returncode == code
    assert message in done.stderr
    assert ("compare" in done.stdout) == (code == 0)
    assert " libzip-dev" in (tmp_path / "apt.log").read_text()


@pytest.mark.parametrize(
    ("typed", "installs"),
    [(None, True), (b"\n", True), (b"y\n", True), (b"n\n", False), (b"\x04", False)],
)
def test_packages_are_installed_on_a_terminal_only_if_agreed(root, tmp_path, typed, installs):
    script = 'set -euo pipefail; source "$1/scripts/prepare.sh"; need_packages present absent'
    command = ["bash", "-c", script, "bash", root]
    code, shown = on_terminal(command, typed, cwd=tmp_path, env=mock_apt(tmp_path))
    assert code == 0
    assert ("[Y/n]" in shown) == (typed is not None)
    assert "absent" in shown and "present" not in shown
    log = tmp_path / "apt.log"
    assert (log.exists() and log.read_text().endswith(" absent\n")) == installs
