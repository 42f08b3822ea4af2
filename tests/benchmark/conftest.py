import pytest

from support.studies import write_clips, write_traces


@pytest.fixture(scope="session")
def traces(tmp_path_factory):
    """Not to be changed: a test that edits data writes its own."""
    return write_traces(tmp_path_factory.mktemp("traces"), ("A", "B", "C"))


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    return write_clips(tmp_path_factory.mktemp("clips"))
