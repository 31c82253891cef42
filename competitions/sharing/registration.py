from ..core.features import register_actions

register_actions({"remove logo": "Removed the logo", "set logo": "Set the logo"})
