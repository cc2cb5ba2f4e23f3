"""The manual's fenced examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / page
    for page in dict.fromkeys(
        re.findall(r"\| \[.*\]\((docs/\S+)\)", (ROOT / "README.md").read_text())
    )
]
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}


def test_the_examples_run(tmp_path):
    scripts = 0
    for page in PAGES:
        for language, command in (("sh", ["sh", "-ec"]), ("python", [sys.executable, "-c"])):
            if blocks := re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S):
                script = [*command, "".join(blocks)]
                done = subprocess.run(
                    script, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True
                )
                assert done.returncode == 0, f"{page.name}: {done.stderr}"
                scripts += 1
    assert scripts >= 4


def test_every_name_shown_exists():
    text = "".join(page.read_text() for page in (ROOT / "README.md", *PAGES))
    names = set(re.findall(r"(?<![\w./-])iris(?:_rna)?((?:\.\w+)+)", text))
    assert len(names) > 10
    for name in names:
        resolve_name(f"iris_rna{name}")


def test_links_lead_to_pages_and_headings():
    assert sorted(PAGES) == sorted((ROOT / "docs").glob("*.md"))
    for page in (ROOT / "README.md", *PAGES):
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
                slugs = [
                    re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
                ]
                assert anchor in slugs, f"{page.name}: {target}#{anchor}"
