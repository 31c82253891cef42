import os

import pytest
import requests

from ..compose import documented
from ..gate import Gate
from ..playing import Game, make_people
from ..stack import Stack

LEASE_SECONDS = 3
METRICS_TOKEN = "a token for tests"


@pytest.fixture(scope="package", autouse=True)
def only_with_postgresql():
    if not os.environ.get("DATABASE_URL"):
        pytest.skip("The production stack is tested on the PostgreSQL pass: set DATABASE_URL")


@pytest.fixture(scope="package")
def shared_gate(tmp_path_factory):
    return Gate(tmp_path_factory.mktemp("gate"))


@pytest.fixture(scope="package")
def shared_stack(tmp_path_factory, shared_gate):
    with Stack(
        tmp_path_factory.mktemp("stack"),
        WEB_CONCURRENCY="2",
        BRIERPATCH_LEASE_SECONDS=str(LEASE_SECONDS),
        BRIERPATCH_RETRY_SECONDS="0.2",
        BRIERPATCH_API_RATE="100000/day",
        BRIERPATCH_METRICS_TOKEN=METRICS_TOKEN,
        **shared_gate.environment,
    ) as stack:
        first_host_link = stack.follow(*documented("Start it")).strip()
        assert 'type="password"' in requests.get(first_host_link, timeout=90).text
        yield stack


@pytest.fixture(scope="package")
def people(shared_stack):
    return make_people(shared_stack)


@pytest.fixture
def stack(shared_stack):
    """One stack serves every test, so each must leave it running. Its logs show when a test fails."""
    read = {process: process.log.stat().st_size for process in shared_stack.processes}
    yield shared_stack
    for process in shared_stack.processes:
        lines = process.log.read_bytes()[read.get(process, 0) :].decode().splitlines()
        print(process.log.name, *(line for line in lines if '"message": "request"' not in line), sep="\n")


@pytest.fixture
def gate(shared_gate):
    yield shared_gate
    shared_gate.open()


@pytest.fixture
def game(stack, people):
    return Game.begin(stack, people).settle()


@pytest.fixture
def only_worker(stack):
    [worker] = stack.scale("scoring", 1)
    return worker


@pytest.fixture
def two_workers(stack):
    return {worker.pid: worker for worker in stack.scale("scoring", 2)}
