import pytest

from iris_rna.formats.file_names import ENSEMBLE
from iris_rna.model.summary import OK, SummaryRow
from iris_rna.store import ledger
from iris_rna.store.result_folder import ResultFolder

ROW = SummaryRow("rna", 100, 500, OK, folder="rna")


def test_a_result_is_finished_only_with_its_fingerprint_and_its_files(tmp_path):
    folder = ResultFolder(tmp_path / "rna")
    folder.write({ENSEMBLE: b"{}"}, [], "first", ROW)
    assert (folder.finished_row("first"), folder.finished_row("second")) == (ROW, None)
    (folder.path / ENSEMBLE).write_text("altered")
    assert folder.finished_row("first") is None


def test_removing_a_result_leaves_the_users_files(tmp_path):
    folder = ResultFolder(tmp_path / "rna")
    folder.write({ENSEMBLE: b"{}"}, [], "first", ROW)
    (folder.path / "notes.txt").write_text("mine")
    folder.remove([])
    assert [path.name for path in folder.path.iterdir()] == ["notes.txt"]


def test_what_a_crash_left_is_not_taken_for_an_edit(tmp_path, monkeypatch):
    folder, write, notes = ResultFolder(tmp_path / "rna"), ledger.write_atomically, []
    folder.write({"report.html": b"first"}, notes)

    def crash_after_the_manifest(path, content):
        write(path, content)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ledger, "write_atomically", crash_after_the_manifest)
        folder.write({"report.html": b"second"}, notes)
    folder.write({"report.html": b"second"}, notes)
    assert (notes, (folder.path / "report.html").read_text()) == ([], "second")
