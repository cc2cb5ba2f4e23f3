"""The package as users install it, away from the checkout."""

import os
import subprocess
import sys
from pathlib import Path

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


def test_a_git_url_installs_every_source_file(tmp_path):
    pip("install", "--no-deps", "--no-compile", "--target", tmp_path, f"git+{ROOT.as_uri()}")
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD:src/iris_rna"]
    committed = subprocess.run(listing, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    assert files_in(tmp_path / "iris_rna") == sorted(map(Path, committed.split()))
    assert (tmp_path / "bin" / "iris").exists()
