import tempfile

import pytest

from iris_rna.runtime.caches import spare_folder


@pytest.fixture
def spare(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return spare_folder()


def test_the_spare_folder_is_private_and_lasts(spare):
    assert spare.stat().st_mode & 0o077 == 0
    assert spare_folder() == spare


def test_a_folder_that_others_can_write_to_is_not_used(spare):
    spare.chmod(0o777)
    assert spare_folder() is None


def test_a_link_in_its_place_is_not_followed(spare, tmp_path):
    spare.rmdir()
    spare.symlink_to(tmp_path)
    assert spare_folder() is None
