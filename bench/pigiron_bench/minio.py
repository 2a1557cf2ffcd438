"""A MinIO server on this machine's loopback address, for the length of a run."""

import os
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pyarrow import fs  # type: ignore[import-untyped]

from .paths import BENCH

BUCKET = "bench"
ACCESS_KEY = "bench"
STARTING_SECONDS = 60


@dataclass(frozen=True)
class Minio:
    address: str
    secret: str

    @property
    def properties(self) -> list[str]:
        """What pigiron needs to reach it."""
        settings = {
            "endpoint": f"http://{self.address}",
            "access.key": ACCESS_KEY,
            "secret.key": self.secret,
        }
        return [f"-Dfs.s3a.{name}={value}" for name, value in settings.items()]

    def client(self) -> fs.S3FileSystem:
        # The AWS library would otherwise ask the machine's metadata service for a region.
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        return fs.S3FileSystem(
            access_key=ACCESS_KEY,
            secret_key=self.secret,
            region="us-east-1",
            scheme="http",
            endpoint_override=self.address,
        )


@contextmanager
def running_minio(folder: Path) -> Iterator[Minio]:
    installed = subprocess.check_output([BENCH.parent / "scripts/services-env"], text=True).strip()
    with socket.create_server(("127.0.0.1", 0)) as free:
        minio = Minio(f"127.0.0.1:{free.getsockname()[1]}", secrets.token_hex())
    (folder / BUCKET).mkdir(parents=True)
    environment = os.environ | {
        "MINIO_ROOT_USER": ACCESS_KEY,
        "MINIO_ROOT_PASSWORD": minio.secret,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
    }
    command = [f"{installed}/programs/bin/minio", "server", "--address", minio.address, str(folder)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet) as server:
        try:
            _wait_for(minio)
            yield minio
        finally:
            server.kill()


def _wait_for(minio: Minio) -> None:
    deadline = time.monotonic() + STARTING_SECONDS
    while True:
        try:
            minio.client().get_file_info(fs.FileSelector(BUCKET))
            return
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
