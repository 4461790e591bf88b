"""Servers that the tests start on loopback, with dummy credentials and nothing that calls out."""

import os
import subprocess
import sys
import time

import pytest


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    """A client of moto's server, which the environment points every other client at."""
    boto3, s3fs = pytest.importorskip("boto3"), pytest.importorskip("s3fs")
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    nothing = str(tmp_path_factory.mktemp("aws") / "none")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        server.start()
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        settings = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": nothing,
            "AWS_SHARED_CREDENTIALS_FILE": nothing,
            "FSSPEC_S3_ENDPOINT_URL": endpoint,
            "no_proxy": "127.0.0.1",
        }
        for name, value in settings.items():
            patch.setenv(name, value)
        patch.setattr("fsspec.config.conf", {"s3": {"endpoint_url": endpoint}})
        client = boto3.Session().client("s3", endpoint_url=endpoint)
        client.create_bucket(Bucket="private-bucket")
        yield client
        s3fs.S3FileSystem.clear_instance_cache()
        server.stop()


@pytest.fixture(scope="module")
def cluster(s3, tmp_path_factory):
    """The address of a scheduler, and its two worker processes."""
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("dask")
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with distributed.LocalCluster(n_workers=0, protocol="tcp", **local) as scheduler:
        address = scheduler.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
        command += ["--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--nthreads", "1"]
        environment = os.environ | {"TMPDIR": str(folder)}
        with (folder / "log").open("w") as log:
            workers = [subprocess.Popen(command, env=environment, stderr=log) for _ in range(2)]
        try:
            while len(scheduler.scheduler.workers) < 2:
                assert all(worker.poll() is None for worker in workers), (folder / "log").read_text()
                time.sleep(0.05)
            yield address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
