import json

DUMP = """
import json
from django.apps import apps

def text(value):
    return bytes(value).hex() if isinstance(value, bytes | memoryview) else str(value)

models = apps.get_models(include_auto_created=True)
print(json.dumps({model._meta.label: list(model._base_manager.values()) for model in models}, default=text))
"""


def every_row(site):
    """Each table as Django reads it, with times to the microsecond."""
    tables = json.loads(site.manage("shell", "--no-imports", "-c", DUMP).stdout)
    return {
        name: sorted(rows, key=lambda row: str(next(iter(row.values())))) for name, rows in tables.items()
    }
