"""Django's database sessions and allauth's backend, without a queryset on each signed-in request."""

from typing import Any

from allauth.account.auth_backends import AuthenticationBackend
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.utils import timezone

from competitions.selectors.quick import select


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        for session in select(self.model, session_key=self.session_key):
            if session.expire_date > timezone.now():
                return self.decode(session.session_data)
        return super().load()  # which forgets the key


class Backend(AuthenticationBackend):
    def get_user(self, user_id: Any) -> User | None:
        return next(filter(self.user_can_authenticate, select(User, id=user_id)), None)
