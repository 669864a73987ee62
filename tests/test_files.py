import numpy as np

from brainkin.common import files


def test_huge_arrays_are_mapped_from_their_file_and_read_the_same(tmp_path, monkeypatch):
    values = np.random.default_rng(0).normal(size=(30, 20))
    arrays = {"by_row": values, "by_column": np.asfortranarray(values), "small": np.arange(3)}
    files.write_arrays(tmp_path / "a.npz", False, **arrays)
    monkeypatch.setattr(files, "HUGE_BYTES", 1_000)
    found = files.read_arrays(tmp_path / "a.npz")
    np.testing.assert_equal(found, arrays)
    assert [isinstance(own.base, np.memmap) for own in found.values()] == [True, True, False]
