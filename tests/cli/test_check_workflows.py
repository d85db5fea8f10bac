"""Runs the shell steps of the example workflows, on a pull request in a repository made here.

sudo does nothing. meson only puts the program under test where a build would, unless
WORKFLOWS_BUILD is set: then the workflows really build the last commit, which takes minutes."""

import os
import re
import shutil
import subprocess

import pytest
import yaml
from gate_support import ROOT, write_scene

pytestmark = pytest.mark.posix

REAL_BUILD = "WORKFLOWS_BUILD" in os.environ
WORKFLOWS = sorted((ROOT / "docs" / "examples").glob("*.yml"))
SOURCE = (ROOT / "tests" / "data" / "gate" / "plugin.c").read_text()

MESON = """#!/bin/bash
set -e
case $1 in
setup)
    test -f "$3/meson.build"
    mkdir "$2"
    echo "${@:4}" | sed -n 's/.*--prefix \\([^ ]*\\).*/\\1/p' > "$2/prefix" ;;
compile)
    cp "$PROGRAM" "$3/cullbench" ;;
install)
    prefix=$(cat "$3/prefix")
    mkdir -p "$prefix/bin" "$prefix/lib/pkgconfig"
    cp "$PROGRAM" "$prefix/bin/cullbench"
    printf 'Name: cullbench\\nDescription: -\\nVersion: 0\\nCflags: -I%s\\n' "$HEADERS" \\
        > "$prefix/lib/pkgconfig/cullbench.pc" ;;
esac
"""


def git(folder, *args):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, "-c", "commit.gpgsign=false", "-C", folder, *args]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(repository, files):
    for name, text in files.items():
        (repository / name).write_text(text)
    git(repository, "add", "-A")
    git(repository, "commit", "-q", "--allow-empty", "-m", "Change")


def cullbench_repository(folder):
    if REAL_BUILD:
        git(ROOT, "clone", "-q", ROOT, folder)
        return folder
    folder.mkdir()
    git(folder, "init", "-q")
    commit(folder, {"meson.build": ""})
    return folder


def open_pull_request(repository, change, meanwhile):
    """Leaves the merge checked out. The base has moved on since the branch was made."""
    git(repository, "checkout", "-q", "-B", "target")
    git(repository, "checkout", "-q", "-b", "change")
    commit(repository, change)
    git(repository, "checkout", "-q", "target")
    commit(repository, meanwhile)
    git(repository, "checkout", "-q", "-b", "merge")
    git(repository, "merge", "-q", "--no-ff", "-m", "Merge", "change")


def check_out(options, repository, workspace, env):
    def value(key):
        return re.sub(r"\$\{\{ env\.(\w+) \}\}", lambda name: env[name[1]], options[key])

    if "repository" in options:
        git(workspace, "clone", "-q", value("repository"), options["path"])
        git(workspace / options["path"], "checkout", "-q", value("ref"))
    else:
        depth = f"--depth={options.get('fetch-depth', 1)}"
        git(workspace, "clone", "-q", depth, repository.as_uri(), options["path"])


@pytest.fixture
def run_workflow(binary, tmp_path):
    """Returns the name and exit code of the step that failed, if any, and the job's summary."""
    workspace, tools = tmp_path / "workspace", tmp_path / "tools"
    workspace.mkdir()
    tools.mkdir()
    for name, text in {"sudo": "#!/bin/sh\n", **({} if REAL_BUILD else {"meson": MESON})}.items():
        (tools / name).write_text(text)
        (tools / name).chmod(0o755)
    files = {name: tmp_path / name for name in ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")}
    for file in files.values():
        file.touch()

    def run(name, repository, **settings):
        workflow = yaml.safe_load((ROOT / "docs" / "examples" / name).read_text())
        env = {**os.environ, **workflow["env"], **settings, **files}
        env |= {"PROGRAM": binary, "HEADERS": ROOT / "src", "XDG_CACHE_HOME": tmp_path / "cache"}
        failure = None
        for step in workflow["jobs"]["gate"]["steps"]:
            env |= dict(line.split("=", 1) for line in files["GITHUB_ENV"].read_text().splitlines())
            added = files["GITHUB_PATH"].read_text().splitlines()
            env["PATH"] = os.pathsep.join([*added, str(tools), os.environ["PATH"]])
            if failure and step.get("if") != "${{ !cancelled() }}":
                continue
            if step.get("uses", "").startswith("actions/checkout@"):
                check_out(step["with"], repository, workspace, env)
            elif "run" in step:
                command = ["bash", "-eo", "pipefail", "-c", step["run"]]
                folder = workspace / step.get("working-directory", ".")
                code = subprocess.run(command, cwd=folder, env=env, check=False).returncode
                failure = failure or (code and (step["name"], code)) or None
        return failure, files["GITHUB_STEP_SUMMARY"].read_text()

    return run


@pytest.fixture
def plugin_repository(cullbench, tmp_path):
    """Its plug-in takes BASE_US + CHANGE_US a frame, which two headers set."""
    repository = tmp_path / "repository"
    write_scene(repository)
    git(repository, "init", "-q")
    start = '#include "base.h"\n#include "change.h"\n#define FIRST_US (BASE_US + CHANGE_US)\n'
    sources = {"base.h": "#define BASE_US 10\n", "change.h": "#define CHANGE_US 0\n"}
    commit(repository, {".gitignore": "build\n", "culler.c": start + SOURCE, **sources})
    (repository / "build").mkdir()
    build = ["cc", "-shared", "-fPIC", f"-I{ROOT / 'src'}", "culler.c", "-o", "build/culler.so"]
    subprocess.run(build, cwd=repository, check=True)
    culler = "--culler=plugin:file=build/culler.so"
    cullbench("run", "scene.json", culler, "--truth", "--json", "baseline.json", cwd=repository)
    commit(repository, {})
    return repository


@pytest.mark.parametrize(
    ("change", "base_us", "said"),
    [
        # It is slower than where it branched off, but that is the base's doing.
        ("#define CHANGE_US -300\n", 600, "### cullbench: better"),
        ("#define CHANGE_US 300\n", 10, "the stage that slowed most is first_ms"),
        ("#define CHANGE_US -10\n#define DROP_IF 1\n", 300, "chunk 0,0,1, in 6 frames"),
    ],
)
def test_a_users_plugin_is_gated(run_workflow, plugin_repository, tmp_path, change, base_us, said):
    meanwhile = {"base.h": f"#define BASE_US {base_us}\n"}
    open_pull_request(plugin_repository, {"change.h": change}, meanwhile)
    source = cullbench_repository(tmp_path / "cullbench")
    pin = {"CULLBENCH_REPOSITORY": str(source), "CULLBENCH_COMMIT": git(source, "rev-parse", "@")}
    failure, summary = run_workflow("plugin.yml", plugin_repository, **pin)
    assert failure == (None if "better" in said else ("Compare them", 3))
    assert said in summary


def test_a_workflow_without_a_pin_says_so(run_workflow, plugin_repository):
    open_pull_request(plugin_repository, {}, {})
    failure, summary = run_workflow("plugin.yml", plugin_repository)
    assert failure == ("Check the pin", 1)
    assert "no verdict" in summary


def test_cullbench_itself_is_gated(cullbench, run_workflow, tmp_path):
    repository = cullbench_repository(tmp_path / "repository")
    write_scene(repository / "results")
    cullbench("run", "scene.json", "--json", "baseline.json", cwd=repository / "results")
    commit(repository, {})
    open_pull_request(repository, {"change": ""}, {"meanwhile": ""})
    failure, summary = run_workflow("cullbench.yml", repository)
    base = tmp_path / "workspace" / "base"
    assert git(base, "rev-parse", "@") == git(repository, "rev-parse", "target")
    # The two builds are alike, so only a rare false alarm about the time could fail them.
    assert "| same | same |" in summary
    assert "two builds, interleaved" in summary
    assert summary.count("% to ") >= 3  # The intervals show that both were really timed.
    assert failure is None or "| same | same | **worse**" in summary


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_workflows_pass_actionlint():
    assert len(WORKFLOWS) == 2
    subprocess.run(["actionlint", *WORKFLOWS], check=True)
