"""A real S3-compatible server, on loopback only and with its telemetry off."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, suppress

import boto3
import psutil
import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.support import eventually

WEED = shutil.which("weed", path=os.environ.get("DOCPIPE_TEST_TOOLS")) or shutil.which("weed")
KEY, SECRET = "docpipe-key", "sesame-7f3a91"


class Seaweed:
    def __init__(self, folder):
        if not WEED:
            pytest.skip(
                "SeaweedFS (weed) is neither in DOCPIPE_TEST_TOOLS nor on PATH; .ci/run installs it with micromamba"
            )
        identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity | {"actions": ["Admin"]}]}))
        names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
        with ExitStack() as stack:
            ports = {n: stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for n in names}
        options = ports | {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "master.telemetry": "false", "s3.port.iceberg": 0}
        options |= {"dir": ".", "s3.config": "s3.json", "filer.localSocket": "filer.sock", "s3.localSocket": "s3.sock"}
        options |= {"master.volumeSizeLimitMB": 64, "volume.max": 100, "volume.minFreeSpace": "10MiB"}
        options |= {"master.raftHashicorp": "true", "master.electionTimeout": "1s"}
        with (folder / "weed.log").open("wb") as log:
            command = [WEED, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
            self.process = subprocess.Popen(command, cwd=folder, env={}, stdout=log, stderr=log)
        self.url = f"http://127.0.0.1:{ports['s3.port']}"
        config = Config(retries={"total_max_attempts": 1}, proxies={}, defaults_mode="legacy")
        keys = {"aws_access_key_id": KEY, "aws_secret_access_key": SECRET}
        self.client = boto3.client("s3", "us-east-1", endpoint_url=self.url, config=config, **keys)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def wait(self):
        def is_ready():
            assert self.process.poll() is None, "weed has ended"
            with suppress(BotoCoreError, ClientError):
                if not self.client.list_buckets()["Buckets"]:
                    self.client.create_bucket(Bucket="documents")
                return self.client.put_object(Bucket="documents", Key="ready", Body=b"1")

        eventually(is_ready)
        sockets = psutil.Process(self.process.pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}

    def store(self, prefix):
        return {"url": self.url, "bucket": "documents", "prefix": prefix, "access_key": KEY, "secret_key": SECRET}

    def keys(self, prefix):
        listed = self.client.list_objects_v2(Bucket="documents", Prefix=f"{prefix}/").get("Contents", [])
        return {entry["Key"].removeprefix(f"{prefix}/") for entry in listed}
