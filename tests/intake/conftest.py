import pytest

from tests.intake.helpers import unpacked, zipped


@pytest.fixture(params=["folder", "zip"])
def make_class(request, tmp_path):
    """Every layout must read the same, zipped or not."""

    def make(files):
        if request.param == "folder":
            return unpacked(tmp_path / "class", files)
        (tmp_path / "class.zip").write_bytes(zipped(files))
        return tmp_path / "class.zip"

    return make
