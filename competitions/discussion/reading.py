"""Who reads which comment. It is worked out at each reading, so it follows every change to the questions."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property

from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.http import Http404
from django.utils import timezone

from ..formats.questions.closes import note_closes
from ..formats.questions.crowd.reading import crowds_shown
from ..formats.questions.status import Status, see, visible_questions
from ..models import Comment, Entrant, Forecast, Question, Tournament
from ..models.discussion import IN_GOOD_STANDING, UNREAD
from ..models.questions import looks_open
from ..people.access import Access

Review = Comment.Review


class Audience(StrEnum):
    """Who reads a comment now, besides its writer and the hosts."""

    EVERYONE = "everyone"  # who can see the tournament
    ANSWERED = "answered"  # those who see its question's crowd, by having answered
    APPROVAL = "approval"  # until it is approved, only those from whom no open question hides its crowd
    HOSTS = "hosts"  # nobody, until its question has closed and shows its crowd
    HIDDEN = "hidden"


class Reader:
    """One person, reading the tournament's thread and those of some questions that they can see."""

    def __init__(self, access: Access, questions: Iterable[Question | None] = ()) -> None:
        self.access, self.tournament = access, access.tournament
        self.questions = {question.pk: question for question in questions if question}

    @classmethod
    def of(cls, access: Access, comments: QuerySet[Comment]) -> "Reader":
        """A reader of every thread that has one of these comments."""
        questions = visible_questions(access).filter(Exists(comments.filter(question=OuterRef("pk"))))
        return cls(access, questions.defer("description"))

    def readable(self) -> QuerySet[Comment]:
        """Every list, count and mail starts here."""
        comments, entrant = self.tournament.comments.exclude(text=""), self.access.entrant
        if self.access.is_host:
            return comments
        own = Q(entrant=entrant) & self._in_threads(self.questions) if entrant else Q()
        return comments.filter(own | self.others_comments())

    def others_comments(self) -> Q:
        """Matches what someone who is no host reads of others' comments."""
        reviewed = Q(review=Review.APPROVED) if self._needs_approval else ~Q(review=Review.HIDDEN)
        with_the_crowd = self._in_threads(self._own_crowds) & Q(for_hosts=False)
        return (with_the_crowd | Q(question__in=self._released)) & reviewed & IN_GOOD_STANDING

    def audience(self, comment: Comment) -> Audience:
        question, entrant = comment.question_id, comment.entrant if comment.pk else None
        if comment.review == Review.HIDDEN or (entrant and entrant.status != Entrant.Status.ACTIVE):
            return Audience.HIDDEN
        if question and comment.for_hosts and question not in self._released:
            return Audience.HOSTS
        if question and question not in self._public_crowds:
            return Audience.ANSWERED if self._opens_by_answering(question) else Audience.HOSTS
        if comment.review != Review.APPROVED and self._public_needs_approval:
            return Audience.APPROVAL
        return Audience.EVERYONE

    def blank_comment(self, question: Question | None, parent: Comment | None = None) -> Comment:
        """What they would write now, unsaved and without its words."""
        is_host = self.access.is_host
        return Comment(
            tournament=self.tournament,
            question=question,
            parent=parent,
            entrant=None if is_host else self.access.entrant,
            for_hosts=self.writes_to_hosts(question) or bool(parent and parent.for_hosts),
            review=Review.APPROVED if is_host else Review.UNREAD,
            pinned=bool(parent and parent.pinned),
        )

    def writes_to_hosts(self, question: Question | None) -> bool:
        """Whether its crowd is hidden from this writer or, if they are a host, from every entrant."""
        if question is None or question.pk in self._public_crowds:
            return False
        if self.access.is_host:
            return not self._opens_by_answering(question.pk)
        return question.pk not in self._own_crowds

    @cached_property
    def _needs_approval(self) -> bool:
        """Whether some open question hides its crowd from this reader. Any comment could be about it."""
        question = self._most_hidden_question
        if question and not self._crowds(self.access, [question]):
            return True
        note_closes(self.tournament)  # or the clock could step back, and reopen what had been discussed
        return False

    @cached_property
    def _public_needs_approval(self) -> bool:
        question = self._most_hidden_question
        return question is not None and not self._crowds(self._visitor, [question])

    @cached_property
    def _most_hidden_question(self) -> Question | None:
        """If any open question hides its crowd from this reader or from a visitor, this one does."""
        questions, order = self.tournament.questions.filter(looks_open(timezone.now())), ["-private"]
        if self.tournament.crowd == Tournament.Crowd.ANSWERED and self.access.entrant:
            own = Forecast.objects.filter(entrant=self.access.entrant, question=OuterRef("pk"))
            questions, order = questions.alias(answered=Exists(own)), [*order, "answered"]
        return questions.order_by(*order).first()

    @cached_property
    def _visitor(self) -> Access:
        return visitor_to(self.tournament)

    @cached_property
    def _own_crowds(self) -> set[int]:
        return self._crowds(self.access, self.questions.values())

    @cached_property
    def _public_crowds(self) -> set[int]:
        return self._crowds(self._visitor, self.questions.values())

    @cached_property
    def _released(self) -> set[int]:
        """The questions whose comments for the hosts alone are now for everyone.

        It waits for the close, so that a change of rule or of a private flag brings none of them forward.
        """
        shown = (see(self._visitor, self.questions[pk]) for pk in self._public_crowds)
        return {seen.question.pk for seen in shown if seen.status != Status.OPEN}

    def _opens_by_answering(self, question: int) -> bool:
        return self.tournament.crowd == Tournament.Crowd.ANSWERED and not self.questions[question].private

    @staticmethod
    def _crowds(access: Access, questions: Iterable[Question]) -> set[int]:
        seen = [see(access, question) for question in questions]
        return crowds_shown(access, seen) if seen else set()

    @staticmethod
    def _in_threads(questions: Iterable[int]) -> Q:
        return Q(question=None) | Q(question__in=list(questions))


def visitor_to(tournament: Tournament) -> Access:
    return Access(tournament, AnonymousUser())


def with_names(comments: QuerySet[Comment]) -> QuerySet[Comment]:
    """Add what `name_on` reads."""
    return comments.select_related("entrant").annotate(host_name=F("author__brierpatch_profile__name"))


def name_on(comment: Comment) -> str:
    """An entrant writes under their entry's name, which may be a team's or a bot's, and never their own."""
    return comment.entrant.name if comment.entrant else getattr(comment, "host_name", None) or "Host"


def find_comment(access: Access, key: str) -> tuple[Reader, Comment]:
    """A comment and a reader of its thread. One that they may not read is a 404, as if it did not exist."""
    reader = Reader.of(access, access.tournament.comments.filter(key=key))
    comment = with_names(reader.readable()).filter(key=key).first()
    if comment is None:
        raise Http404("No such comment. It may have been deleted.")
    comment.question = reader.questions.get(comment.question_id or 0)
    return reader, comment


def unread_comments(tournament: Tournament) -> QuerySet[Comment]:
    """Those that no host has dealt with, oldest first. Only for hosts."""
    return tournament.comments.filter(UNREAD).order_by("id")


def waiting_comments(tournament: Tournament) -> QuerySet[Comment]:
    """The unread comments that not everyone can read: for the hosts alone, or awaiting approval."""
    unread = unread_comments(tournament)
    public = Reader.of(visitor_to(tournament), unread).others_comments()
    return unread.exclude(pk__in=unread.filter(public).values("pk"))
