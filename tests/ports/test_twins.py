"""The C# twin of the example plug-in on .NET. tests/cli/test_command.py runs it on Mono."""

import json
import shutil

import pytest
from builds import BINDINGS, NATIVE, ROOT, run
from test_languages import build_with_dotnet


@pytest.mark.skipif(not shutil.which("dotnet"), reason="needs dotnet")
def test_the_csharp_twin_on_dotnet_keeps_what_frustum_keeps(tmp_path):
    sources = [ROOT / "docs/examples/plugin-csharp/Minimal.cs", BINDINGS / "hosts/Culler.cs"]
    script = tmp_path / "run"
    script.write_text(f"#!/bin/sh\nexec dotnet {build_with_dotnet(tmp_path / 'twin', sources)}\n")
    script.chmod(0o755)
    cullers = ["--culler", "frustum", "--culler", f"command:run={script}"]
    scene = [ROOT / "tests/data/cases/block-edit.json", "--warmup", 0, "--json", "-"]
    runs = json.loads(run(NATIVE / "cullbench", "compare", *scene, *cullers))["runs"]
    ours, theirs = ([frame["visible_hash"] for frame in each["frames"]] for each in runs)
    assert theirs == ours
    assert all(frame["scan_ms"] > 0 and frame["drawn"] > 0 for frame in runs[1]["frames"])
