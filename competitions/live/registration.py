from ..core.features import register_actions

register_actions({"present": "Moved the live round on"}, subject="question")
