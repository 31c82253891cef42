import uuid

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


class Member(AbstractBaseUser):
    """It has no id, username, email, is_active or is_superuser field."""

    key = models.UUIDField(primary_key=True, default=uuid.uuid4)
    handle = models.CharField(max_length=30, unique=True)
    is_staff = models.BooleanField(default=False)

    USERNAME_FIELD = "handle"
    objects = BaseUserManager()

    @property
    def is_superuser(self):
        return self.handle == "root"

    def has_perm(self, permission, obj=None):
        return self.is_staff

    def has_module_perms(self, label):
        return self.is_staff
