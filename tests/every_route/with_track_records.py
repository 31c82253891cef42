"""Shared track records, for the world."""

from competitions.track_records.sharing import share_record

SHARED = ["shared_record", "shared_record_csv", "api_shared_record"]
RECORD_ROUTES = {*SHARED, "track_record", "track_record_csv", "api_track_record", "api_track_record_csv"}


def share_records(entrants, text):
    """Ada's and Ben's, of both tournaments. Returns the arguments of their routes."""
    tokens = ["ada", "ben"]  # the same in twin worlds
    for entrant, token in zip(entrants, tokens, strict=False):
        shared = share_record(entrant.user, name="Oracle", tournaments=["cup", "set"])
        shared.token, shared.name = token, text.format("Oracle")[: shared._meta.get_field("name").max_length]
        shared.save()
    return {(route, "token"): tokens for route in SHARED}
