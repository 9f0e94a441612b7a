"""Django's settings, derived from docpipe's own. Operators edit docpipe.toml, never these files."""

from docpipe.settings.apps import *  # noqa: F403
from docpipe.settings.base import *  # noqa: F403
from docpipe.settings.logins import *  # noqa: F403
from docpipe.settings.pipeline import *  # noqa: F403
from docpipe.settings.web import *  # noqa: F403
