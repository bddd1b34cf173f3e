from contextlib import closing

import pytest

from tests.boards import Fed


@pytest.fixture
def fed(tmp_path):
    with closing(Fed(tmp_path)) as fed:
        yield fed
