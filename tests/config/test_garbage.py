import pytest

from tests.system.site import Site

LEAVE_A_CYCLE = """
import gc, weakref
from celery import shared_task
from django.test import RequestFactory
from config.wsgi import application

class File:
    pass

@shared_task
def run():
    pass

def request():
    application(RequestFactory().get("/api/v1/").environ, lambda *_: None).close()

gc.disable()
for _ in range(2):
    file = File()
    file.itself = file
    file = weakref.ref(file)
    while file():
        {job}
"""


@pytest.mark.heavy
@pytest.mark.parametrize("job", ["request()", "run.apply()"])
def test_a_server_frees_its_garbage_again_and_again_though_python_never_would(tmp_path, job):
    limited = "import signal; signal.alarm(120)\n" + LEAVE_A_CYCLE.format(job=job)
    done = Site(tmp_path).manage(
        "shell", "--no-imports", "--command", f"exec({limited!r}, {{}})", check=False
    )
    assert done.returncode == 0, done.stderr[-2000:]
