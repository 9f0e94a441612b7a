"""Moves the private cluster to a newer major version of PostgreSQL, with pg_upgrade."""

import re
import shutil
import tempfile
from pathlib import Path

from runtime.postgres import programs
from runtime.postgres.cluster import UNFINISHED, UPGRADED, USER, Cluster
from runtime.postgres.programs import PostgresError

CHECKSUMS_BY_DEFAULT = 18


def upgrade(cluster: Cluster, major: int) -> None:
    """Upgrade the cluster to this major version. It works on a copy, so a failure leaves the old one whole."""
    with cluster.stopped():
        old, new = cluster.programs, programs.find(major)
        size = sum(path.stat().st_size for path in cluster.data.rglob("*"))
        if shutil.disk_usage(cluster.folder).free < size * 1.1:
            raise PostgresError(f"Nothing was changed: a copy needs {size * 1.1 / 2**30:.1f} GB in {cluster.folder}.")
        try:
            copy = cluster.initialise(new, *_checksums_as_before(cluster, major))
            # For its sockets, whose paths must be short, and its scripts.
            with tempfile.TemporaryDirectory(prefix="docpipe-", dir="/tmp") as folder:
                shutil.chown(folder, copy.stat().st_uid)
                options = ["-b", old, "-B", new, "-d", cluster.data, "-D", copy, "-U", USER]
                cluster.run(new / "pg_upgrade", *map(str, options), cwd=Path(folder))
            copy.rename(cluster.folder / UPGRADED)
        except PostgresError as error:
            raise PostgresError(f"Nothing was changed. {error}") from None
        finally:
            shutil.rmtree(cluster.folder / UNFINISHED, ignore_errors=True)
        cluster.finish_swap()


def _checksums_as_before(cluster: Cluster, major: int) -> list[str]:
    if re.search(r"checksum version:\s+[1-9]", cluster.run(cluster.programs / "pg_controldata", cluster.data)):
        return ["--data-checksums"]
    return ["--no-data-checksums"] if major >= CHECKSUMS_BY_DEFAULT else []
