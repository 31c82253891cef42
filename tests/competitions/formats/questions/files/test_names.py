"""One person stays one, and two stay two."""

import pytest

from .samples import QUESTIONS, places, refusal, tournament

NAMESAKES = "Timestamp,Name,rain\n2025-03-01,Sam,0.1\n2025-03-02,Di,0.5\n2025-03-03,sam,0.9\n"


def two_people(first, second):
    return f"Name,rain,tour\n{first},1,\n{second},,0\n"


def test_a_guessed_encoding_is_named_with_a_name_as_it_was_read():
    data = two_people("Роман", "Сергей").encode("cp1251")
    note = tournament(data).notes[0]
    assert ("cp1252" in note, "“Ðîìàí”" in note, note.need) == (True, True, "encoding")
    files = tournament(data, encoding="cp1251")
    assert files.forecasters == ["Роман", "Сергей"]
    assert files.questions[0].title == "Will it rain in Zürich?"  # That file is UTF-8, and stays so.


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("cp866", ["Олег", "Олега"]), ("gbk", ["李明", "囝明"]), ("shift_jis", ["ア", "ヂ"])],
)
def test_names_that_a_guess_makes_alike_are_never_merged(encoding, names):
    data = two_people(*names).encode(encoding)
    assert tournament(data, encoding=encoding).forecasters == names
    assert refusal(tournament, data).needs == {"encoding"}


def test_utf_16_with_no_mark_needs_its_name():
    data = two_people("Ann", "Bo").encode("utf-16-le")
    assert refusal(tournament, data).needs == {"encoding"}
    assert tournament(data, QUESTIONS.encode("utf-16-le"), encoding="utf-16-le").forecasters == ["Ann", "Bo"]


@pytest.mark.parametrize("names", [("Ann.", "Ann"), ("Zoë", "Zoe"), ("Li-Wu Ann", "Ann Li Wu")])
def test_look_alike_names_are_pointed_out(names):
    assert any("alike: “{}”, “{}”".format(*names) in note for note in tournament(two_people(*names)).notes)


def test_namesakes_whose_rows_conflict_are_asked_about():
    error = refusal(tournament, NAMESAKES)
    assert (places(error), error.needs) == ([(4, "")], {"same_name"})
    people = tournament(NAMESAKES, same_name="people")
    assert people.forecasters == ["Sam", "Di", "sam (2)"]
    assert people.sheet().forecasts[0].tolist() == [100000, 500000, 900000]
    assert tournament(NAMESAKES, same_name="updates").sheet().forecasts[0].tolist() == [900000, 500000]


@pytest.mark.parametrize("heading", ["forecaster", "Username"])
def test_rows_under_an_identifier_are_updates(heading):
    assert tournament(NAMESAKES.replace("Name", heading)).sheet().forecasts[0].tolist() == [900000, 500000]


def long_file(*rows):
    return "Name,question,option,probability,made_at\n" + "".join(
        f"{name},{question},{option},{chance},2025-03-01 10:{minute}\n"
        for name, question, option, chance, minute in rows
    )


@pytest.mark.parametrize(
    "rows",
    [
        [("rain", 0.9, 10), ("tour", 0.8, 10), ("rain", 0.1, 20), ("tour", 0.2, 20)],
        [("rain", 0.9, 10), ("rain", 0.1, 20), ("tour", 0.2, 20), ("tour", 0.8, 10)],
        [("rain", 0.9, 10), ("tour", 0.8, 11), ("rain", 0.1, 20), ("tour", 0.2, 21)],
    ],
    ids=["a time each", "by question", "a block each"],
)
def test_namesakes_in_a_long_file_are_asked_about_too(rows):
    text = long_file(*(("Sam", question, "", chance, minute) for question, chance, minute in rows))
    assert refusal(tournament, text).needs == {"same_name"}
    people = tournament(text, same_name="people")
    assert people.forecasters == ["Sam", "Sam (2)"]
    assert [(each.entrant_index, *each.units) for each in people.forecasts] == [
        (0, 900000),
        (0, 800000),
        (1, 100000),
        (1, 200000),
    ]
    assert tournament(text, same_name="updates").forecasters == ["Sam"]
    assert tournament(text.replace("Name", "forecaster")).forecasters == ["Sam"]


def test_namesakes_who_pick_different_options_are_asked_about():
    text = long_file(("Sam", "cup", "Red", 1, 10), ("Sam", "cup", "Blue", 1, 20))
    assert refusal(tournament, text).needs == {"same_name"}
    assert tournament(text, same_name="people").forecasters == ["Sam", "Sam (2)"]


def test_rows_are_not_shared_out_among_namesakes_by_guessing():
    text = long_file(("Sam", "rain", "", 0.9, 10), ("Sam", "tour", "", 0.8, 11), ("Sam", "rain", "", 0.1, 12))
    assert places(refusal(tournament, text, same_name="people")) == [(4, "")]
