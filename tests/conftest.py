import os
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, settings

import tocsin
from harness.stages import through
from tocsin.inputs.reading.files import read
from tocsin.samples import DAY
from tocsin.stages.classifier.stage import Classifier
from tocsin.stages.encoder.models import fetch
from tocsin.stages.encoder.stage import Encoder

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Two processes begin with the tests that need a broker. Each file stays in one process."""
    items.sort(key=lambda item: item.path.parent.name != "kafka")
    for item in items:
        group = str(item.path)
        if item.path.parent.name == "kafka":
            group = "kafka-early" if item.path.name < "test_o" else "kafka-late"
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def cache_dir(tmp_path_factory):
    """Every test run converts its models anew, and sees none of the developer's settings."""
    folder = tmp_path_factory.mktemp("cache") / "tocsin"
    folder.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("TOCSIN_")]:
            patch.delenv(name)
        patch.setenv("TOCSIN_CACHE_DIR", str(folder))
        yield folder


@pytest.fixture(scope="session")
def defaults(cache_dir):
    return tocsin.Settings(cache_dir=cache_dir)


@pytest.fixture(scope="session")
def encoder(defaults):
    return Encoder(fetch(defaults))


@pytest.fixture(scope="session")
def fast(defaults):
    return Encoder(fetch(replace(defaults, model="fast")))


@pytest.fixture(scope="session")
def classifier():
    return Classifier()


@pytest.fixture(scope="session")
def demo_posts(defaults):
    return read([DAY], defaults).posts


@pytest.fixture(scope="session")
def classified(encoder, classifier, demo_posts):
    return through(classifier, through(encoder, demo_posts))
