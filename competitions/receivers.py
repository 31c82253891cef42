from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models.signals import post_delete, post_save, pre_delete, pre_save
from django.dispatch import receiver

from .formats.submissions.data_pieces import discard_unwanted_pieces
from .models import DataFile
from .people.access import is_administrator
from .people.entrants import bar_former_administrator, withdraw_administrator
from .people.own_data import erase_traces
from .people.tokens import revoke_all_tokens


@receiver(post_save, sender=settings.AUTH_USER_MODEL)
def unrank_new_administrator(instance: Any, created: bool, raw: bool, **_: Any) -> None:
    # The user model may be a host project's, so saving it is the only door that every promotion passes.
    if not created and not raw and is_administrator(instance):
        withdraw_administrator(instance)


@receiver(post_save, sender=settings.AUTH_USER_MODEL)
def revoke_tokens_with_old_password(instance: Any, created: bool, **_: Any) -> None:
    # Django's own mark of a new password. Hashing the same one afresh at sign-in leaves it unset.
    if not created and getattr(instance, "_password", None) is not None:
        revoke_all_tokens(instance)


@receiver(pre_save, sender=settings.AUTH_USER_MODEL)
def bar_demoted_administrator(sender: Any, instance: Any, raw: bool, update_fields: Any, **_: Any) -> None:
    signing_in = update_fields == {"last_login"}
    if not (raw or signing_in or instance._state.adding or is_administrator(instance)):
        stored = sender._base_manager.filter(pk=instance.pk).first()
        if is_administrator(stored):
            bar_former_administrator(instance)


@receiver(pre_delete, sender=settings.AUTH_USER_MODEL)
def anonymise_deleted_user(instance: Any, **_: Any) -> None:
    erase_traces(instance)


@receiver(post_delete, sender=DataFile)
def free_stored_bytes(**_: Any) -> None:
    # A signal, since a tournament's deletion gets here by a cascade. If this fails, a chore does it.
    transaction.on_commit(discard_unwanted_pieces, robust=True)
