"""The `docpipe` command: Django's own, with the private database started around it."""

import gc
import os
import signal
import sys
from contextlib import ExitStack
from itertools import chain, islice

NEEDS_NO_DATABASE = {"help", "version", "check", "makemessages", "compilemessages", "models", "train", "sample"}
NEEDS_NO_DATABASE |= {"doctor", "upgradedb"}  # They start it themselves.
NEEDS_NO_LOGINS = {"process", "show", "worker", "watch", "erase", "export", "token", "reprocess", "dbshell"}
NEEDS_NO_LOGINS |= {"verify"}
CHANGES_NO_DOCUMENT = {"show", "export", "token", "dbshell"}  # So they need only the wiring for output.
READS_DOCUMENTS = {"serve", "worker", "process", "reprocess", "evaluate", "compare"}
PICTURES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".heic", ".bmp")
PICTURES_PER_READER = 10  # So many pay for loading a further process of the OCR from the start.
FILES_LOOKED_AT = 1000
UNLISTED = {"web", "qcluster", "makemessages"}  # Parts of `serve`, and a tool for developers.
FROM_DJANGO = ["createsuperuser", "changepassword"]
# The others need a plan for each filter, and lists of more than the 65,535 values that a prepared statement takes.
REPEATS_ITS_STATEMENTS = {"process", "worker"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "docpipe.settings"
    arguments = sys.argv[1:] or ["help"]
    os.environ["DOCPIPE_LOGINS"] = "no" if arguments[0] in NEEDS_NO_LOGINS else "yes"
    os.environ["DOCPIPE_PREPARES"] = "yes" if arguments[0] in REPEATS_ITS_STATEMENTS else "no"
    os.environ["DOCPIPE_WIRING"] = "output" if arguments[0] in CHANGES_NO_DOCUMENT else "all"
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # Looking for them reads the metadata of every installed package.
    if arguments[0] in REPEATS_ITS_STATEMENTS:
        # After each statement a thread waits this long, 5 ms by default, for one that is computing. It may hold a lock.
        sys.setswitchinterval(0.001)
    if arguments[0] == "qcluster":
        os.environ["DOCPIPE_FORKS"] = "1"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # Unwind, so that the database stops.

    gc.disable()  # Until all is loaded, since importing makes next to no garbage.

    from django.db import OperationalError

    from documents.appliances.protocol import Failure
    from prompts.catalog import SchemaError
    from runtime.errors import ConfigError
    from runtime.extras import MissingExtra
    from runtime.postgres.programs import PostgresError

    try:
        with ExitStack() as stack:
            _run(arguments, stack)
    except (ConfigError, MissingExtra, PostgresError, SchemaError, Failure, OperationalError, PermissionError) as error:
        sys.exit(f"docpipe: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:  # As in `docpipe process … | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)


def _run(arguments: list[str], stack: ExitStack) -> None:
    import django
    from django.conf import settings
    from django.core.management import execute_from_command_line, get_commands

    from documents.appliances.protocol import collect_seldom
    from runtime import extras, supervisor

    supervisor.end_with_supervisor()
    extras.provide(extras.needed_by(arguments, has_bucket=bool(settings.CONFIG.store.url)))
    command, wants_help = arguments[0], bool({"-h", "--help"} & set(arguments[1:2]))
    # The database and the appliances are processes of their own, so they can start while Django loads.
    starts_early = command in NEEDS_NO_LOGINS and not wants_help
    started = stack.enter_context(settings.CLUSTER.starting()) if starts_early and settings.CLUSTER else None
    if command == "process" and not wants_help:
        _load_models_for(arguments[1:], stack)
    django.setup()
    from extraction import schema_check
    from operations import database

    gc.freeze()  # What is loaded by now stays, so no collection need look at it, not even the one at exit.
    collect_seldom()
    gc.enable()
    if arguments in (["help"], ["--help"], ["-h"]):
        print(_overview(), flush=True)
        return
    if arguments in (["version"], ["--version"]):
        from importlib.metadata import version

        print(f"docpipe {version('docpipe')}", flush=True)
        return
    if command in get_commands().keys() - NEEDS_NO_DATABASE and not wants_help:
        if command in READS_DOCUMENTS:
            schema_check.require_sound_folders()
        if started:
            started.result()
        stack.enter_context(database.opened(command))
        if command in READS_DOCUMENTS:
            schema_check.require_known_names()
    execute_from_command_line(["docpipe", *arguments])
    sys.stdout.flush()  # Here, where a closed pipe is handled.


def _overview() -> str:
    """Django's own would list its commands for developers first, and say of none what it does."""
    from django.conf import settings
    from django.core.management import get_commands, load_command_class

    apps = get_commands()
    names = sorted({name for name, app in apps.items() if app in settings.OWN_APPS} - UNLISTED) + FROM_DJANGO
    lines = [f"  {name:<17}{load_command_class(apps[name], name).help.split('. ')[0].rstrip('.')}" for name in names]
    return "\n".join(["usage: docpipe COMMAND …", "", *lines, "", "`docpipe COMMAND --help` lists its options."])


def _load_models_for(arguments: list[str], stack: ExitStack) -> None:
    """Start the appliances that the files will need. Their names are only a hint: any other loads on first use."""
    from django.conf import settings

    from documents.jobs import appliance_pool

    stack.enter_context(appliance_pool.running())
    # Of a folder of PDFs, some have a logo to read.
    needs_ocr = any(os.path.isdir(path) or path.lower().endswith(PICTURES) for path in arguments)  # noqa: PTH112
    appliance_pool.warm_up("parser")
    if needs_ocr:
        readers = max(1, _count_pictures(arguments) // PICTURES_PER_READER)
        appliance_pool.warm_up(settings.ROUTES["default"].ocr, processes=readers)
    appliance_pool.warm_up("builtin", "proofreader")


def _count_pictures(arguments: list[str]) -> int:
    """Count the pictures among the first files that the arguments name."""
    in_folders = (name for path in arguments for _, _, names in os.walk(path) for name in names)
    return sum(name.lower().endswith(PICTURES) for name in islice(chain(arguments, in_folders), FILES_LOOKED_AT))
