import pytest


@pytest.fixture
def client(platform):
    with platform.client() as connected:
        yield connected
