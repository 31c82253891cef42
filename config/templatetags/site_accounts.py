from django import template

from competitions.core.conf import setting

from ..accounts.verification import awaits_confirmation

register = template.Library()
register.filter(awaits_confirmation)
register.simple_tag(lambda: setting("SEND_MAIL"), name="sends_mail")
