from ..core.features import register_actions

register_actions(
    {
        "lock door": "Locked the door to new walk-ins",
        "rename walk-in": "Renamed a walk-in",
        "replace code": "Replaced the short code",
        "unlock door": "Unlocked the door to new walk-ins",
    }
)
