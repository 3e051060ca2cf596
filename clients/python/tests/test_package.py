"""What a build leaves, and the manual's code run on that, outside the checkout."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support import PACKAGE, ROOT, TOWN, run

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
BLOCK = re.compile(r"```python\n(.*?)```", re.DOTALL)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The variables for a wheel that was built from the source archive alone."""
    folder = tmp_path_factory.mktemp("package")
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder, cwd=PACKAGE)
    run(*PIP, "wheel", *OFFLINE, *folder.glob("*.tar.gz"), cwd=folder)
    run(*PIP, "install", *OFFLINE, "--target=site", *folder.glob("*.whl"), cwd=folder)
    return os.environ | {"PYTHONPATH": str(folder / "site")}


def test_the_wheel_has_the_projects_version(installed):
    script = "from importlib.metadata import version; print(version('fairseed'))"
    assert run(sys.executable, "-c", script, env=installed) == (ROOT / "VERSION").read_text()


@pytest.mark.parametrize("python", ["FAIRSEED_PYTHON", "FAIRSEED_OLDEST_PYTHON"])
@pytest.mark.parametrize("manual", ["docs/python.md", "clients/python/tests/saved/manual-0.2.0.md"])
def test_the_manual_runs_on_the_wheel(installed, tmp_path, manual, python):
    if python not in os.environ:
        pytest.skip(f"{python} is not set; ./dev test sets it")
    script = "".join(BLOCK.findall((ROOT / manual).read_text()))
    script += "print(fairseed.__file__, plan.report)\n"
    shutil.copytree(TOWN, tmp_path / "examples/town")
    printed = run(os.environ[python], "-c", script, cwd=tmp_path, env=installed)
    assert "spanish" in printed
    assert installed["PYTHONPATH"] in printed
    assert "<html" in printed


def test_the_wheel_has_types_for_the_options(installed, tmp_path):
    (tmp_path / "caller.py").write_text(
        "import fairseed\n"
        "client = fairseed.Client()\n"
        "client.find_fair_seeds('town', k=2, targets={'max_gap': 0.1}).message.reach.total\n"
        "client.find_fair_seeds('town', k='two')\n"
        "client.find_fair_seeds('town', k=2).message.raech\n"
        "client.upload_graph('town', 'e.csv', keep_events={'event': ['a']}, keep_edges='all')\n"
        "plan = client.find_fair_seeds('town', budget=9, filters={'age': '65+'}, timeout=5)\n"
        "client.compare_methods('town', k=[1], exclude=plan).summary, plan.interval.low + 1\n"
        "client.find_fair_seeds('town', budget='nine')\n"
        "client.review_campaign(plan, outcome=['a'], as_of='2026-01-05').caused + 1\n"
    )
    (tmp_path / "mypy.ini").write_text(  # Reading the libraries' types would take most of the time.
        "[mypy]\n[mypy-pandas.*,numpy.*,pyarrow.*,grpc.*,tenacity.*,tqdm.*]\n"
        "follow_imports = skip\nfollow_imports_for_stubs = true\n"
    )
    mypy = [sys.executable, "-m", "mypy", "caller.py"]
    report = subprocess.run(
        mypy, cwd=tmp_path, env=installed, capture_output=True, text=True
    ).stdout
    assert re.findall(r"^caller.py:(\d+): error", report, re.MULTILINE) == ["4", "5", "9"], report
