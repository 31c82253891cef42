"""Waitress buffers requests and responses, so a slow client holds no thread or database connection."""

import logging
import math
import re
import sys
import threading
import time
from bisect import insort
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from copy import copy
from datetime import UTC, datetime
from functools import partial
from typing import Any

import waitress
from django.db import close_old_connections
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer
from waitress.task import ErrorTask, ThreadedTaskDispatcher, WSGITask
from waitress.utilities import Error, RequestEntityTooLarge

from competitions.core import limits

WANTED_FILES = 10_240  # the most that macOS grants
SPARE_FILES = 100  # for the database, workers and imports
IDLE_SECONDS = 1  # how long a full server keeps a connection that asks for nothing
UNSENT_BYTES = 256 * limits.MEGABYTE  # on disk; past this, an answer that is no file waits for its reader
FORECAST_THREADS = 2  # in reserve; each keeps a database connection
FORECAST_PATH = re.compile(r"/forecast(s|s/batch)?/\Z")
FORECAST_BYTES = 32 * 1024  # a larger batch is itself costly
SUBMISSION_THREADS = 2  # one reads a file while the other stores one; each keeps a database connection
USUAL_SWITCH_SECONDS, QUICK_SWITCH_SECONDS = sys.getswitchinterval(), 0.0005
SUBMISSION_PATH = re.compile(r"/(?:t|tournaments)/([^/]+)/(?:submit|submissions)/\Z")
BYTES_A_SECOND = 2 * 1024  # in a reserve, a request lets smaller ones pass for a second for each of these
LARGE_AT_ONCE = 4  # bodies beyond the usual limit that one process holds for one account

# Given a tournament's slug and a Unix time of arrival, and entered for as long as that submission is here.
WhileWaiting = Callable[[str, float], AbstractContextManager[object]]
# Given a request's path and headers: the largest file that it may hold, and who sends it.
Allowance = Callable[[str, Mapping[str, str]], tuple[int, int | None]]

logger = logging.getLogger(__name__)


class NoRoom(Error):
    code, reason = 503, "Service Unavailable"


class TooMany(Error):
    code, reason = 429, "Too Many Requests"


class TimedRequest(HTTPRequestParser):
    is_held = False  # its body may be large, and is not read until the site has said how large it may be
    error: Any  # or None
    expect_continue = owed_continue = False
    sender: int | None = None  # the account that was allowed a large body

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.command in ("POST", "PUT") and (
            self.chunked or self.content_length >= self.adj.max_request_body_size
        ):
            self.is_held, self.owed_continue, self.expect_continue = True, self.expect_continue, False
            self.adj: Any = copy(self.adj)
            self.adj.max_request_body_size = math.inf

    def release(self, most_file_bytes: int, error: Error | None) -> None:
        """Let the body be read up to that limit, or end the request with an error."""
        self.is_held, self.expect_continue = False, self.owed_continue
        self.adj.max_request_body_size = most = most_file_bytes + limits.REQUEST_BYTES
        self.error = error or (RequestEntityTooLarge("") if self.content_length >= most else None)
        self._drop_if_refused()

    def received(self, data: bytes) -> int:
        self.arrived_at = time.time()  # on the I/O thread, and last of all for the request's last byte
        try:
            return super().received(data)
        except OSError as error:  # a large body is buffered on disk
            self.error = NoRoom(str(error))
            return len(data)
        finally:
            self._drop_if_refused()

    def _drop_if_refused(self) -> None:
        if self.error:
            self.completed, self.expect_continue = True, False
            with suppress(OSError):
                self.close()
            self.body_rcv = None


class Task(WSGITask):
    def get_environment(self) -> dict[str, Any]:
        environ = super().get_environment()
        environ["brierpatch.arrived_at"] = self.request.arrived_at  # no header can have this key
        if self.request.error:
            environ |= {"brierpatch.unread": self.request.error.code, "CONTENT_LENGTH": "0"}
            environ["brierpatch.most_file_bytes"] = (
                self.request.adj.max_request_body_size - limits.REQUEST_BYTES
            )
            self.set_close_on_finish()
        return environ

    def finish(self) -> None:
        super().finish()
        # Before a request that was sent behind a large download, waitress would hold this thread to its end.
        if len(self.channel.requests) > 1 and self.channel.total_outbufs_len > UNSENT_BYTES:
            self.close_on_finish = True


class Channel(HTTPChannel):
    parser_class = TimedRequest
    request: Any  # the one that is being received, or None
    task_class = Task
    due_at = 0.0  # its place in a reserve's queue
    waiting: ExitStack | None = None  # closed once its submission is answered

    @staticmethod
    def error_task_class(channel: "Channel", request: TimedRequest) -> Task | ErrorTask:
        """The site says in its own words why a body was not read: see failures.py."""
        return (Task if request.error.code in (413, 429, 503) else ErrorTask)(channel, request)

    def readable(self) -> bool:
        return super().readable() and not (self.request and self.request.is_held)

    def received(self, data: bytes) -> bool:
        taken = super().received(data)
        if self.request and self.request.is_held:
            self.server.doorkeeper.consider(self)
        return taken

    def resume(self, most_file_bytes: int, error: Error | None) -> None:
        """Go on with the request that was held, as `received` would have."""
        with self.requests_lock:
            self.request.release(most_file_bytes, error)
            if self.request.completed:
                self.requests.append(self.request)
                self.request = None
                if len(self.requests) == 1:
                    self.server.add_task(self)
            elif self.request.expect_continue and not self.requests:
                self.send_continue()

    def service(self) -> None:
        waiting, self.waiting = self.waiting, None  # first, because its end can queue the next request
        with waiting or nullcontext():
            super().service()

    def writable(self) -> bool:
        return super().writable() or self._is_in_the_way()

    def handle_write(self) -> None:
        if self._is_in_the_way():  # asked again, because a request may have been read meanwhile
            self.will_close = True
        super().handle_write()

    def owes_an_answer(self) -> bool:
        return bool(self.request or self.requests or self.total_outbufs_len)

    def _is_in_the_way(self) -> bool:
        """Browsers keep several idle connections each, which must not shut others out."""
        return (
            self.server.in_connection_overflow
            and not self.owes_an_answer()
            and time.time() - self.last_activity > IDLE_SECONDS
        )


class Doorkeeper:
    """Asks the site about each large body before it is stored, so that a stranger's never is."""

    def __init__(self, allowance: Allowance) -> None:
        self.allowance, self.asker = allowance, ThreadPoolExecutor(1)  # never the I/O thread

    def consider(self, channel: Channel) -> None:
        self.asker.submit(self._ask, channel)

    def _ask(self, channel: Channel) -> None:
        try:
            answer = partial(
                self._admit, channel, *self.allowance(channel.request.path, channel.request.headers)
            )
        except Exception as error:
            logger.exception("The sender of a large body could not be looked up")
            answer = partial(channel.resume, limits.UPLOAD_BYTES, NoRoom(str(error)))
        channel.server.trigger.pull_trigger(lambda: channel.connected and answer())

    @staticmethod
    def _admit(channel: Channel, most_file_bytes: int, sender: int | None) -> None:
        here = 0
        if most_file_bytes > limits.UPLOAD_BYTES:
            channel.request.sender = sender
            for other in list(channel.server.active_channels.values()):
                here += sum(each.sender == sender for each in (other.request, *other.requests) if each)
        channel.resume(most_file_bytes, TooMany("") if here > LARGE_AT_ONCE else None)


class Reserve(ThreadedTaskDispatcher):
    """Threads for one kind of request. Small ones go first, since a long form or file is slow."""

    def add_task(self, channel: Channel) -> None:
        request = channel.requests[0]
        channel.due_at = request.arrived_at + len(request.body_rcv or "") / BYTES_A_SECOND
        with self.lock:
            insort(self.queue, channel, key=lambda each: each.due_at)
            self.queue_cv.notify()


class SubmissionQueue:
    """Submissions wait here and not in a thread, and waitress keeps any large body on disk meanwhile."""

    def __init__(self, while_waiting: WhileWaiting) -> None:
        self.while_waiting, self.readers = while_waiting, Reserve()
        self.readers.set_thread_count(SUBMISSION_THREADS)
        self.porter = ThreadPoolExecutor(1)  # the I/O thread must never wait for the database
        self.count, self.counting = 0, threading.Lock()

    def add_task(self, channel: Channel, slug: str) -> None:
        self.porter.submit(self._admit, channel, slug)

    def _admit(self, channel: Channel, slug: str) -> None:
        channel.waiting = ExitStack()
        self._count(+1)
        channel.waiting.callback(self._count, -1)
        try:
            channel.waiting.enter_context(self.while_waiting(slug, channel.requests[0].arrived_at))
        except Exception:  # it is served all the same
            logger.exception("A submission could not be noted as waiting")
        self.readers.add_task(channel)

    def _count(self, change: int) -> None:
        """Threads take shorter turns while any submission is here.

        After each read, the I/O thread waits for the turn of one that computes. With the usual turns,
        the last file of a rush would arrive seconds after it was sent, and perhaps late.
        """
        with self.counting:
            self.count += change
            sys.setswitchinterval(QUICK_SWITCH_SECONDS if self.count else USUAL_SWITCH_SECONDS)


def _noted_as_waiting(slug: str, arrived_at: float) -> AbstractContextManager[None]:
    # Imported here, because gunicorn reads this module before Django is set up.
    from competitions.formats.submissions.waiting import holding_back_the_seal

    close_old_connections()  # as a request would
    return holding_back_the_seal(slug, datetime.fromtimestamp(arrived_at, UTC))


def _allowance(path: str, headers: Mapping[str, str]) -> tuple[int, int | None]:
    from .large_bodies import allowance_for  # likewise

    return allowance_for(path, headers)


def create_server(
    application: Any,
    channels: dict[int, Any],
    while_waiting: WhileWaiting = _noted_as_waiting,
    **options: Any,
) -> Any:
    """`channels` is filled with the listeners and, as they come, the connections."""
    server = waitress.create_server(
        application,
        map=channels,
        connection_limit=_make_room_for_connections(),
        recv_bytes=2 * limits.MEGABYTE,  # a busy process reads seldom, and nothing arrives until it is read
        max_request_body_size=limits.UPLOAD_BYTES + limits.REQUEST_BYTES,
        outbuf_high_watermark=UNSENT_BYTES,
        clear_untrusted_proxy_headers=False,  # proxy.py decides what to trust
        asyncore_use_poll=True,
        **options,
    )
    for_forecasts, for_submissions = Reserve(), SubmissionQueue(while_waiting)
    for_forecasts.set_thread_count(FORECAST_THREADS)
    doorkeeper = Doorkeeper(_allowance)
    for listener in channels.values():
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class, listener.doorkeeper = Channel, doorkeeper
            listener.add_task = partial(_dispatch, for_forecasts, for_submissions, listener.task_dispatcher)
    return server


def _dispatch(
    for_forecasts: Reserve,
    for_submissions: SubmissionQueue,
    for_others: ThreadedTaskDispatcher,
    channel: Channel,
) -> None:
    """A forecast that finds every thread taken has others in reserve, so no queue of pages can delay it."""
    request = channel.requests[0]
    posted_to = request.path if not request.error and request.command == "POST" else ""
    if submission := SUBMISSION_PATH.search(posted_to):
        for_submissions.add_task(channel, slug=submission[1])
        return
    is_forecast = FORECAST_PATH.search(posted_to)
    is_small = len(request.body_rcv or "") <= FORECAST_BYTES
    is_full = for_others.active_count + len(for_others.queue) >= len(for_others.threads)
    (for_forecasts if is_forecast and is_small and is_full else for_others).add_task(channel)


def _make_room_for_connections() -> int:
    """Raise this process's limit on open files, and say how many connections fit in it."""
    if sys.platform == "win32":
        return 500  # its select() takes 512 sockets
    import resource

    files, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = WANTED_FILES if ceiling == resource.RLIM_INFINITY else min(WANTED_FILES, ceiling)
    if 0 <= files < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
        wanted = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return max(wanted - SPARE_FILES, 20) // 2  # each may also hold a file, with a large request or answer
