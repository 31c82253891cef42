"""The simulated tournament that a fixture holds. It runs inside `manage.py shell`."""

import random
from datetime import timedelta
from unittest import mock

from django.contrib.auth import get_user_model
from django.contrib.auth.hashers import make_password
from django.utils import timezone
from PIL import Image

from competitions.formats.questions.clarifications import clarify_question
from competitions.formats.questions.forecasts.comments import add_comment
from competitions.formats.questions.resolutions import annul_question
from competitions.formats.questions.writing import close_question
from competitions.formats.submissions.data_uploads import add_file
from competitions.formats.submissions.submissions import choose_final
from competitions.live.presenting import step_forward
from competitions.models import Webhook
from competitions.notifications.webhooks.hooks import add_webhook
from competitions.people.entrants import disqualify_entrant
from competitions.people.entry import join_tournament
from competitions.people.teams import join_team, renew_team_link
from competitions.proposals.deciding import accept_proposal, decline_proposal
from competitions.proposals.proposing import propose_question
from competitions.publishing.finish import request_finish
from competitions.series.consent import answer_for
from competitions.series.hosting import create_series, update_series
from competitions.sharing.logos import as_png, set_logo
from competitions.slices.assigning import set_groups
from competitions.slices.lists import Listed
from competitions.tournaments.closes import note_every_close
from competitions.track_records.sharing import share_record
from competitions.walk_ins.codes import replace_code
from competitions.walk_ins.joining import lock_door, walk_in
from competitions.walk_ins.keeping import keep_walk_in
from tests import publishing
from tests.competitions.discussion.talking import say
from tests.competitions.formats.submissions.worlds import add_bar, make_test_set, send, source
from tests.factories import (
    CHOICE,
    NUMERIC,
    SPREAD,
    as_bot,
    forecast,
    host_of,
    make_entrant,
    make_observer,
    make_question,
    make_tournament,
    make_user,
    move_crowds,
    resolve,
    work,
)

ENTRANTS = 8
# Each question's fields and outcome. None is annulled.
QUESTIONS = [
    ({}, "yes"),
    ({}, "no"),
    ({"shape": CHOICE}, "Green"),
    ({"shape": NUMERIC}, "42.5"),
    ({}, None),
    ({}, "yes"),
    ({"private": True}, "no"),
    ({"shape": CHOICE, "private": True}, "Red"),
    ({"shape": SPREAD}, "61.5"),
]


def play():
    """An ELF season with bots, a disqualification, updates and misses. It is published, then corrected."""
    chance, began = random.Random(1), timezone.now() - timedelta(days=2)
    with mock.patch.object(timezone, "now", return_value=began) as now:
        tournament = make_tournament(
            title="The Cup (simulated)",
            simulated=True,
            mechanism="elf",
            prizes=[10_000, 2_550],
            options={"checkpoints": 3},
            closes_at=began + timedelta(days=1),
        )
        host = host_of(tournament)
        make_observer(tournament)
        questions = [
            make_question(tournament, topic=f"Simulated {at % 2}", **fields)
            for at, (fields, _) in enumerate(QUESTIONS)
        ]
        entrants = [make_entrant(tournament, f"Simulated {n}", is_bot=n == 1) for n in range(1, ENTRANTS + 1)]
        entrants.insert(-1, _named_bot(entrants[1], questions[0]))
        listed = [Listed("Simulated A", "", each.name) for each in entrants[:3]]
        set_groups(tournament, [*listed, Listed("Simulated B", "simulated@example.org")], host=host)
        for count in len(questions) - 1, 2, 2:
            for entrant in entrants:
                for question in chance.sample(questions, count):
                    note, why = chance.choice([("", ""), ("It’s a 50% 'hunch'", "A *simulated* reason.")])
                    forecast(entrant, question, *_numbers(question, chance), note=note, reasoning=why)
            move_crowds()
            work()
            now.return_value += timedelta(hours=9)
        test_set, prices = _test_set(chance), _prices(chance)
        _proposals()
    _walk_ins()
    _finished()
    note_every_close()
    publishing.publish(test_set), publishing.publish(prices)
    send(prices.entrants.get(number=1), 200, 100, 300, 50, description="A simulated late one.")
    asked = say(questions[0], entrants[2].user, "A *simulated* comment.")
    say(questions[0], host, "A simulated reply.", to=asked)
    clarify_question(questions[0], "A simulated clarification.", host=host)
    disqualify_entrant(entrants[-1], host=host, reason="A simulated second account.")
    for question, (_, outcome) in zip(questions, QUESTIONS, strict=True):
        if outcome:
            resolve(question, outcome)
        else:
            annul_question(question, host=host, reason="Simulated as unclear.")
    publishing.publish(tournament)
    publishing.reopen(tournament)
    resolve(tournament.questions.get(number=1), "no")
    publishing.publish(tournament)
    work()
    series = create_series(host=host, slug="league", title="League (simulated)", tournaments=[tournament])
    answer_for(tournament, entrants[2].user, linked=True)
    update_series(series, host=host, best=3)
    share_record(entrants[2].user, name="Simulated 3", tournaments=[tournament.slug])
    set_logo(tournament, as_png(Image.new("RGB", (4, 2), "teal")), host=host)
    add_webhook(tournament, "http://127.0.0.1:9/simulated", ["result.published"], host=host)
    Webhook.objects.update(secret="whsec_" + "A" * 44)
    get_user_model().objects.update(password=make_password(None))


def _finished():
    """A question was closed early, and “Finish” left a draft out of the result."""
    quiz = make_tournament("quiz", title="Quiz (simulated)", simulated=True, mechanism="standard")
    asked, _ = make_question(quiz), make_question(quiz, draft=True)
    forecast(make_entrant(quiz, "Simulated guest"), asked, 0.7)
    close_question(asked, host=host_of(quiz))
    resolve(asked, "yes")
    request_finish(quiz, host=host_of(quiz))


def _proposals():
    """One waits, one was accepted and one was declined."""
    ideas = make_tournament("ideas", title="Ideas (simulated)", simulated=True, allow_proposals=True)
    proposer = make_entrant(ideas, "Simulated proposer").user
    for number, shape in enumerate([CHOICE, NUMERIC, SPREAD], 1):
        propose_question(ideas, by=proposer, title=f"Simulated proposal {number}", shape=shape)
    accept_proposal(ideas, 1, host=host_of(ideas))
    decline_proposal(ideas, 2, host=host_of(ideas), reason="Simulated as unclear.")


def _walk_ins():
    """One is still in its browser, and one has become an account."""
    room = make_tournament(
        "room", title="Room (simulated)", simulated=True, mechanism="standard", walk_ins=True
    )
    question = make_question(room, title="A simulated question for a room")
    for number in 1, 2:
        forecast(walk_in(room, f"Simulated walk-in {number}", f"{number}" * 64), question, number / 4)
    keep_walk_in(room, "2" * 64, make_user("Simulated keeper"))
    replace_code(room, host=host_of(room))
    lock_door(room, True, host=host_of(room))
    step_forward(room, host=host_of(room), at="lobby")


def _named_bot(owners_entry, question):
    owner = as_bot(owners_entry.user, "Simulated bot")
    bot = join_tournament(question.tournament, owner)
    add_comment(bot, question, "A simulated remark.", private=True, author=owner, arrived_at=timezone.now())
    return bot


def _test_set(chance):
    """Four entrants, of whom the first is a team, each with two submissions."""
    closes_at = timezone.now() + timedelta(hours=1)
    test_set = make_test_set(
        "set",
        title="The Set (simulated)",
        simulated=True,
        mechanism="blend",
        team_size=2,
        closes_at=closes_at,
    )
    add_file(test_set, source("x,won"), host=host_of(test_set))
    entrants = [make_entrant(test_set, f"Simulated {n}") for n in range(1, 5)]
    join_team(test_set, make_user("Simulated 5"), renew_team_link(test_set, entrants[0].user).team_token)
    for entrant in entrants * 2:
        send(entrant, *(chance.randrange(101) / 100 for _ in range(4)))
    choose_final(test_set, entrants[0], 1, by=entrants[0].user)
    return test_set


def _prices(chance):
    """Under RMSE, with two finals, a baseline and a merge."""
    prices = make_test_set(
        "prices",
        solution="id,won,Usage\n1,210,Public\n2,95.5,Public\n3,330,Private\n4,-40,Private\n5,0,Ignored\n",
        title="Prices (simulated)",
        simulated=True,
        metric="rmse",
        mechanism="standard",
        finals=2,
        team_size=2,
        late_submissions=True,
        closes_at=timezone.now() + timedelta(hours=1),
    )
    add_bar(prices, "The mean", *[150] * 4)
    entrants = [make_entrant(prices, f"Simulated {n}") for n in range(1, 4)]
    for entrant in entrants * 2:
        send(entrant, *(chance.randrange(4000) / 10 for _ in range(4)), description="Simulated.")
    join_team(prices, entrants[2].user, renew_team_link(prices, entrants[0].user).team_token)
    return prices


def _numbers(question, chance):
    if question.kind == "distribution":
        return [0.1, chance.randrange(50), 0.9, chance.randrange(500, 1200) / 10]
    if question.kind == "choice":
        return chance.sample([0.1, 0.25, 0.65], 3)
    return [chance.randrange(-500, 1500) / 10 if question.kind == "numeric" else chance.randrange(101) / 100]
