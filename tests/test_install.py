"""The package as users install it, away from the checkout."""

import ast
import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def pip(*arguments):
    subprocess.run(
        [sys.executable, "-m", "pip", "--quiet", *map(str, arguments)],
        check=True,
        capture_output=True,
    )


def files_in(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def test_a_wheel_runs_read_only_and_still_caches_its_kernel(tmp_path):
    pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    site = tmp_path / "site"
    pip("install", "--no-deps", "--no-compile", "--target", site, *tmp_path.glob("*.whl"))
    # Permissions do not stop root, but a file in the place of each cache folder does.
    for package in list(site.rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    installed = files_in(site)
    environment = {**os.environ, "PYTHONPATH": str(site), "HOME": str(tmp_path)}
    environment = {
        k: v for k, v in environment.items() if k not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")
    }

    def example(output):
        command = [sys.executable, "-m", "iris_rna", "example", "-o", output]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        assert (tmp_path / output / "U2_simulated" / "report.html").exists()
        return done.stderr

    assert "Compiling" in example("first")
    assert "Compiling" not in example("second")
    assert files_in(site) == installed


@pytest.fixture
def homeless(tmp_path):
    """Runs Python as in a container: the install, home and working folder are all read-only."""
    locked, temporary = tmp_path / "locked", tmp_path / "tmp"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "src" / "iris_rna", locked / "iris_rna", ignore=ignored)
    temporary.mkdir()
    environment = {"HOME": str(locked), "PYTHONPATH": str(locked), "TMPDIR": str(temporary)}
    environment["PATH"] = os.environ["PATH"]
    # Without its capabilities, root is bound by permissions like anybody else.
    as_user = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []

    def run(*arguments):
        command = [*as_user, sys.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=locked, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert "Traceback" not in done.stderr
        assert "matplotlib" not in done.stderr.lower()
        return done.stderr

    before = files_in(locked)
    subprocess.run(["chmod", "-R", "a-w", locked], check=True)
    yield run
    subprocess.run(["chmod", "-R", "u+w", locked], check=True)
    assert files_in(locked) == before


def test_a_user_with_no_home_gets_a_report_and_compiles_once(homeless, tmp_path):
    assert "compiled once" in homeless("-m", "iris_rna", "example", "-o", tmp_path / "first")
    assert "Compiling" not in homeless("-m", "iris_rna", "example", "-o", tmp_path / "second")
    assert "<svg" in (tmp_path / "second" / "U2_simulated" / "report.html").read_text()


def test_only_the_output_folder_need_be_writable(homeless, tmp_path):
    # A test cannot lock /tmp, so Python is given only the read-only folder to try.
    script = (
        "import sys, tempfile; tempfile._candidate_tempdir_list = lambda: ['.'];"
        "from iris_rna.cli.main import main; sys.exit(main())"
    )
    assert "on every run" in homeless("-c", script, "example", "-o", tmp_path / "out")
    homeless("-c", script, "report", tmp_path / "out", "--format", "png")
    assert "<svg" in (tmp_path / "out" / "U2_simulated" / "report.html").read_text()
    assert not list((tmp_path / "out").glob(".iris-partial-*"))


def imported_packages(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_exactly_what_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = project["dependencies"] + project["optional-dependencies"]["cluster"]
    declared = {canonicalize_name(Requirement(entry).name) for entry in listed}
    foreign = set(imported_packages(ROOT / "src")) - sys.stdlib_module_names - {"iris_rna"}
    providers = packages_distributions()
    assert {canonicalize_name(providers.get(name, [name])[0]) for name in foreign} == declared


def test_a_git_url_installs_every_source_file(tmp_path):
    pip("install", "--no-deps", "--no-compile", "--target", tmp_path, f"git+{ROOT.as_uri()}")
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD:src/iris_rna"]
    committed = subprocess.run(listing, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    assert files_in(tmp_path / "iris_rna") == sorted(map(Path, committed.split()))
    assert (tmp_path / "bin" / "iris").exists()
