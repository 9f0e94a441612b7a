import pytest

from operations.monitoring.settings import Alerts
from tests.api.test_webhooks import listen  # noqa: F401


@pytest.fixture
def alerts_to(settings, inbox):
    def configure(**alerts):
        settings.CONFIG = settings.CONFIG.model_copy(update={"alerts": Alerts(**{"free_gb": 0.001} | alerts)})

    configure()
    return configure
