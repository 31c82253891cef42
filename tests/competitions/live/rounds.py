"""A live round, played through its pages as browsers without JavaScript would."""

from scoring.kinds import Binary
from tests.competitions.walk_ins.rooms import make_room, phone_in
from tests.factories import client_for, host_of, make_question
from tests.pages import soup_of, values_of

LIVE, PRESENT, STEP = "/t/cup/live/", "/t/cup/present/", "/t/cup/live/step/"


class Round:
    def __init__(self, *shapes, phones=0, private=False, **settings):
        self.tournament = make_room(**{"crowd": "closed", "options": {"min_coverage": 0}} | settings)
        self.questions = [
            make_question(self.tournament, shape=shape, draft=True, private=private)
            for shape in shapes or [Binary(), Binary()]
        ]
        self.host = host_of(self.tournament)
        self.presenter = client_for(self.host)
        self.phones = [phone_in(self.tournament, f"Phone {number}") for number in range(phones)]

    def screen(self):
        return self.presenter.get(PRESENT)

    @property
    def at(self):
        return soup_of(self.screen()).main["data-at"]

    def press(self, **values):
        """With no values, the forward button. Returns the next page."""
        return self.presenter.post(PRESENT, {"at": values.get("at") or self.at} | values, follow=True)

    def answer(self, *answers):
        """One for each phone, in order. Each is a box's text, or those of several boxes."""
        for phone, texts in zip(self.phones, answers, strict=False):
            save(phone, *str(texts).split())


def form_on(phone, *texts):
    """The address of the phone's form, and its values with these texts in the boxes."""
    form = soup_of(phone.get(LIVE)).select_one("form.item")
    names = [box["name"] for box in form.select(".answer input")]
    return form["action"], values_of(form) | dict(zip(names, texts, strict=True))


def save(phone, *texts):
    return phone.post(*form_on(phone, *texts), follow=True)
