"""Runs every command of the tutorial: on the save TUTORIAL_SAVE, or briefly on a bundled world."""

import os
import re
import subprocess

import pytest

IDENTITY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "Test"), ("EMAIL", "test@example.invalid"))
}
# The only commands that may fail: those that a build, or a copy without the repository, cannot do.
EXCUSES = {"cullbench render": "libpng", 'git -C "$SOURCE"': "not a git repository"}


@pytest.mark.large
@pytest.mark.posix
def test_the_tutorials_commands_do_what_it_says(binary, root, tmp_path):
    text = (root / "docs" / "tutorial.md").read_text(encoding="utf-8")
    if "TUTORIAL_SAVE" not in os.environ:
        text = text.replace("--frames 600", "--frames 6").replace("1280x720", "320x180")
        text = text.replace('"$SAVE" --culler beam', '"$SAVE" --culler beam --frames 6')
    lines = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines()
    assert len(lines) > 20
    env = {
        **os.environ,
        **IDENTITY,
        "PATH": f"{binary.parent}{os.pathsep}{os.environ['PATH']}",
        "SAVE": os.environ.get("TUTORIAL_SAVE", root / "scenes" / "worlds" / "town.cbw"),
        "SOURCE": root,
        "XDG_CACHE_HOME": tmp_path / "cache",
    }
    folder = tmp_path / "my-culler"
    subprocess.run(["git", "init", "-q", folder], check=True)
    printed, failures = "", 0
    for line in lines:
        done = subprocess.run(
            ["bash", "-c", line], cwd=folder, env=env, capture_output=True, text=True, check=False
        )
        if "needs Valgrind" in done.stderr:
            pytest.skip("needs Valgrind, and a build that can run under it")
        said = re.search(r"# exits with (\d)$", line)
        excused = any(
            line.startswith(start) and why in done.stderr for start, why in EXCUSES.items()
        )
        assert excused or done.returncode == (int(said[1]) if said else 0), line + done.stderr
        printed += done.stdout
        failures += done.returncode == 3
    print(printed)
    assert failures == text.count("exits with 3") == 4
    for said in (
        "Verdict: same",
        "--view errors",
        "cullbench reduce",
        "in_frustum (+",
        "slowed most is scan_ms",
    ):
        assert said in printed
