"""A thread as a page reads it: comments and reasoning together, in the order of time."""

import heapq
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, islice
from typing import Any

from django.db.models import Count, Max, Q, QuerySet
from django.db.models.functions import Coalesce

from ..formats.questions.forecasts.reasoning import readable_reasoning, reasoned_forecasts
from ..formats.questions.status import see
from ..models import Comment, Forecast, Question
from ..models.discussion import THREAD_ORDER
from .reading import Audience, Reader, name_on, with_names
from .writing import is_writer_of

EARLIEST = datetime.min.replace(tzinfo=UTC)


@dataclass
class Post:
    """A comment as one reader sees it."""

    comment: Comment
    name: str
    audience: Audience
    is_own: bool
    follows: "Post | None" = None  # its parent, if that is on an earlier page
    is_orphan: bool = False  # it is the first reply here to a comment that the reader cannot read


def posts_of(reader: Reader, comments: Iterable[Comment]) -> list[Post]:
    """Give it comments that came through `with_names`."""
    posts = []
    for comment in comments:
        comment.question = reader.questions.get(comment.question_id or 0)
        is_own = is_writer_of(reader.access, comment)
        posts.append(Post(comment, name_on(comment), reader.audience(comment), is_own))
    return posts


def thread_comments(reader: Reader, question: Question | None) -> QuerySet[Comment]:
    return reader.readable().filter(question=question).order_by(*THREAD_ORDER)


class Conversation:
    """A sequence for a paginator. A slice of it loads only its own posts and forecasts."""

    def __init__(self, reader: Reader, question: Question | None) -> None:
        self.reader, self.comments = reader, thread_comments(reader, question)
        times = readable_reasoning(reader.access, see(reader.access, question)) if question else {}
        self.reasoning = sorted((made_at or EARLIEST, pk) for pk, made_at in times.items())

    def count(self) -> int:
        return self.comments.count() + len(self.reasoning)

    def __getitem__(self, span: slice) -> list[Post | Forecast]:
        # Wherever the reasoning falls, this many comments come before the slice.
        skipped = max(0, span.start - len(self.reasoning))
        rows = self.comments.values_list("pinned", Coalesce("parent__made_at", "made_at"), "pk")
        # The second query is made only if some reasoning comes later than the first one's comments.
        middle = min(skipped + span.stop - span.start, span.stop)
        candidates = chain(rows[skipped:middle], rows[middle : span.stop])
        in_order = heapq.merge(
            ((not pinned, at, Comment, pk) for pinned, at, pk in candidates),
            ((True, at, Forecast, pk) for at, pk in self.reasoning),
            key=lambda each: each[:2],
        )
        wanted = [each[2:] for each in islice(in_order, span.start - skipped, span.stop - skipped)]
        posts = self._posts([pk for model, pk in wanted if model is Comment])
        reasoned = [pk for model, pk in wanted if model is Forecast]
        found: dict[Any, Post | Forecast] = {(Comment, post.comment.pk): post for post in posts}
        if reasoned:
            found |= {(Forecast, forecast.pk): forecast for forecast in reasoned_forecasts(reasoned)}
        return [found[each] for each in wanted if each in found]

    def place_of(self, key: str) -> int:
        """How many come before this comment. 0 if the reader cannot read it."""
        comment = self.comments.filter(key=key).select_related("parent").first()
        if comment is None:
            return 0
        first = comment.parent or comment
        earlier = Q(first__lt=first.pk) | Q(first=first.pk, pk__lt=comment.pk)
        comments = self.comments.alias(first=THREAD_ORDER[1])
        if comment.pinned:
            return comments.filter(earlier, pinned=True).count()
        reasoning = bisect_left(self.reasoning, (first.made_at, 0))
        return comments.filter(earlier | Q(pinned=True)).count() + reasoning

    def _posts(self, ids: list[int]) -> list[Post]:
        posts = self._load(Comment.objects.filter(pk__in=ids).exclude(text="").order_by(*THREAD_ORDER))
        above, strays = None, []
        for post in posts:
            if post.comment.parent_id not in (None, above):
                strays.append(post)
            above = post.comment.parent_id or post.comment.pk
        parent_ids = [post.comment.parent_id or 0 for post in strays]
        parents = self._load(self.comments.filter(pk__in=parent_ids).order_by()) if strays else []
        for post in strays:
            post.follows = next((each for each in parents if each.comment.pk == post.comment.parent_id), None)
            post.is_orphan = post.follows is None
        return posts

    def _load(self, comments: QuerySet[Comment]) -> list[Post]:
        return posts_of(self.reader, with_names(comments))


def latest_threads(reader: Reader, count: int) -> list[tuple[Question, int, datetime]]:
    """The questions with the latest comments that this reader can read: how many, and the last one's time."""
    comments = reader.readable().filter(question__in=reader.questions)
    rows = comments.values_list("question").annotate(count=Count("pk"), last=Max("made_at"))
    return [(reader.questions[pk], n, last) for pk, n, last in rows.order_by("-last", "question")[:count]]
