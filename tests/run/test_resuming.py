import shutil

import pytest

import iris_rna as iris
from iris_rna.runtime import code_digest


@pytest.mark.parametrize(
    ("edited", "kept"),
    [
        ("methods/paper/pick.py", False),
        ("folding/inside.py", False),
        ("report/templates/page.css", False),
        ("folding/new-table.tsv", False),
        ("cli/console.py", True),
        ("folding/__pycache__/inside.nbi", True),
    ],
)
def test_a_result_is_kept_only_if_its_code_is_unchanged(
    example_inputs, tmp_path, monkeypatch, request, edited, kept
):
    package = tmp_path / "iris_rna"
    shutil.copytree(code_digest.PACKAGE, package, ignore=shutil.ignore_patterns("__pycache__"))
    request.addfinalizer(code_digest.code_digest.cache_clear)

    def resumes():
        code_digest.code_digest.cache_clear()
        run = iris.predict_all(*example_inputs, tmp_path / "out", report=False, k=1)
        return any(note.startswith("Kept 1 finished") for note in run.notes)

    assert not resumes()
    monkeypatch.setattr(code_digest, "PACKAGE", package)
    assert resumes(), "where the code is installed makes no difference"
    (package / edited).parent.mkdir(exist_ok=True)
    with (package / edited).open("a") as file:
        file.write("\n")
    assert resumes() == kept
