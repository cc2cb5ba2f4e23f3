from iris_rna.model.summary import OK, SummaryRow
from iris_rna.store.result_folder import ENSEMBLE, ResultFolder

ROW = SummaryRow("rna", 100, 500, OK)


def test_a_result_is_finished_only_with_its_fingerprint_and_its_files(tmp_path):
    folder = ResultFolder(tmp_path / "rna")
    folder.write({ENSEMBLE: b"{}"}, "first", ROW)
    assert (folder.finished_row("first"), folder.finished_row("second")) == (ROW, None)
    (folder.path / ENSEMBLE).write_text("altered")
    assert folder.finished_row("first") is None


def test_removing_a_result_leaves_the_users_files(tmp_path):
    folder = ResultFolder(tmp_path / "rna")
    folder.write({ENSEMBLE: b"{}"}, "first", ROW)
    (folder.path / "notes.txt").write_text("mine")
    folder.remove()
    assert [path.name for path in folder.path.iterdir()] == ["notes.txt"]
