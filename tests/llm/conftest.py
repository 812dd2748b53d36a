import pytest

from support.model_server import MODEL
from tooldeps.builder.pipeline import BuildOptions, run_build
from tooldeps.sources.load import listed_sources


@pytest.fixture
def build():
    """Build tools with the model that `server` plays, or with none."""

    def run(tools, server=None, **options):
        model = {"model": MODEL, "api_base": server.url} if server else {}
        return run_build(listed_sources(tools), BuildOptions(**model | options))

    return run
