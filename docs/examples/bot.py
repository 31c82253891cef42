"""A bot that forecasts every open question, knowing nothing. Put your own model in `guess`.

Usage: BRIERPATCH_TOKEN=... python bot.py http://localhost:8000/api/v1/tournaments/SLUG/
"""

import json
import os
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

if len(sys.argv) != 2 or "/api/v1/" not in sys.argv[1] or "BRIERPATCH_TOKEN" not in os.environ:
    sys.exit(__doc__)
HEADERS = {"Authorization": f"Bearer {os.environ['BRIERPATCH_TOKEN']}", "Content-Type": "application/json"}


def call(url, body=None):
    try:
        with urlopen(Request(url, body and json.dumps(body).encode(), HEADERS), timeout=60) as response:
            return json.load(response)
    except HTTPError as refusal:
        sys.exit(json.load(refusal)["message"])


def guess(question):
    if question["kind"] == "choice":
        return {"probabilities": dict.fromkeys(question["options"], 1 / len(question["options"]))}
    if question["kind"] == "numeric":
        return {"value": (question["lower"] + question["upper"]) / 2}
    if question["kind"] == "distribution":
        return {"quantiles": {"0.01": question["lower"], "0.99": question["upper"]}}
    return {"probability": 0.5}


tournament = sys.argv[1].rstrip("/") + "/"
if not call(tournament)["entrant"]:
    call(tournament + "join/", {"is_bot": True})
questions, address = [], tournament + "questions/?status=open"
while address:
    page = call(address)
    questions, address = questions + page["results"], page["next"]
if forecasts := [{"question": question["key"], **guess(question)} for question in questions]:
    call(tournament + "forecasts/batch/", {"forecasts": forecasts})
print(f"Forecast {len(forecasts)} questions.")
