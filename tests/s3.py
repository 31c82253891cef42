"""A stand-in for S3 on loopback, with made-up credentials."""

import os
import subprocess
import sys
from uuid import uuid4

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import EndpointConnectionError

from .servers import spare_port, wait_for

ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "made-up",
    "AWS_SECRET_ACCESS_KEY": "made-up",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "no_proxy": "127.0.0.1",
}


@pytest.fixture
def s3(settings, monkeypatch):
    """Keep data files in a new bucket, which is returned. Its `server` is the process."""
    port, name = spare_port(), uuid4().hex
    url = f"http://127.0.0.1:{port}"
    for variable in [each for each in os.environ if each.startswith("AWS_")]:
        monkeypatch.delenv(variable)
    for variable, value in (ENVIRONMENT | {"AWS_ENDPOINT_URL": url}).items():
        monkeypatch.setenv(variable, value)
    settings.BRIERPATCH = settings.BRIERPATCH | {"DATA_STORAGE": f"s3://{name}/site"}
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        once = Config(retries={"max_attempts": 0})
        bucket = boto3.Session().resource("s3", endpoint_url=url, config=once).Bucket(name)
        wait_for(bucket.create, ignoring=EndpointConnectionError, every=0.2)
        bucket.server = server
        yield bucket
    finally:
        server.kill()
        server.wait()
