"""The optional packages that only plots, buckets or training need. They are looked for before a command starts."""

import os
import subprocess
import sys
from importlib import invalidate_caches
from importlib.util import find_spec

MODULE_OF = {"plots": "matplotlib", "buckets": "boto3", "training": "faker"}  # A module that each extra brings.
INSTALLER_VARIABLE = "DOCPIPE_INSTALLER"  # `./run` sets it to its installer.


class MissingExtra(Exception):
    """An extra is needed and not installed. The message says how to install it."""


def needed_by(arguments: list[str], *, has_bucket: bool) -> list[str]:
    needs = {
        "plots": any(argument.partition("=")[0] == "--plot" for argument in arguments),
        "buckets": has_bucket,
        "training": arguments[0] == "train",
    }
    return [extra for extra, is_needed in needs.items() if is_needed]


def provide(extras: list[str]) -> None:
    """Install the missing ones if `./run` started this command, and otherwise raise `MissingExtra`."""
    installer = os.environ.pop(INSTALLER_VARIABLE, "")  # Removed, so that no process of a server installs anything.
    if not (missing := [extra for extra in extras if not find_spec(MODULE_OF[extra])]):
        return
    if (
        not installer
        or subprocess.run([sys.executable, "-I", installer, "add", *missing], stdout=sys.stderr).returncode
    ):
        raise MissingExtra(f"this needs more packages. In docpipe's folder, run: pip install '.[{','.join(missing)}]'")
    invalidate_caches()
