from tests.factories import client_for, forecast, make_entrant, make_question, make_tournament, resolve

API = "/api/v1/tournaments/cup/"


def crowd(user=None, number=1, field="forecast"):
    """Its history, or None where it is hidden."""
    answer = client_for(user).get(f"{API}questions/{number}/crowd/")
    return [each[field] for each in answer.json()["history"]] if answer.status_code == 200 else None


def now_says(user=None):
    return {
        each["question"]: each for each in client_for(user).get(f"{API}crowd/forecasts/").json()["results"]
    }


def with_a_record(outcomes=12, **settings):
    """Two entrants have been right on every question so far, and five have been wrong."""
    cup = make_tournament(**{"mechanism": "standard", "crowd": "always"} | settings)
    entrants, past = [make_entrant(cup, name) for name in "ABCDEFG"], []
    for index in range(outcomes):
        question, outcome = make_question(cup), index % 2
        past.append([abs(outcome - error) for error in (0.1, 0.1, 0.7, 0.7, 0.7, 0.7, 0.7)])
        for entrant, chance in zip(entrants, past[-1], strict=True):
            forecast(entrant, question, round(chance, 1))
        resolve(question, outcome)
    return cup, entrants, past


def disagree(entrants, question, skilled=0.9, others=0.3):
    chances = [skilled] * 2 + [others] * 5
    for entrant, chance in zip(entrants, chances, strict=True):
        forecast(entrant, question, chance)
    return chances
