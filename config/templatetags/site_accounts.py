from django import template

from ..accounts.verification import awaits_confirmation

register = template.Library()
register.filter(awaits_confirmation)
