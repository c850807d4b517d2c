"""The product's settings, on a scratch folder, and deaf to whatever the developer's shell has set."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("ARCHIVE_") or name == "DATABASE_URL"]:
    del os.environ[name]
if url := os.environ.get("TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = url
os.environ["ARCHIVE_DATA_DIR"] = tempfile.mkdtemp(prefix="gitbox-archive-tests-")
atexit.register(shutil.rmtree, os.environ["ARCHIVE_DATA_DIR"], ignore_errors=True)

from archive.site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
