"""docpipe's settings with a home of their own, so that no test or check touches real data."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith(("DOCPIPE_", "DATABASE_URL"))]:
    if not name.startswith("DOCPIPE_TEST_"):
        del os.environ[name]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Tests start many processes.
_folder = tempfile.mkdtemp(prefix="docpipe-test-")
os.chmod(_folder, 0o711)  # noqa: PTH101 (under root, the database's account passes through)
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ["DOCPIPE_HOME"] = f"{_folder}/home"

from docpipe.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
