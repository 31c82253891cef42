import pytest

from competitions.formats.questions.files.questions import read_questions

from .samples import places, refusal, source, text_of, tournament, units


def probabilities(*texts):
    return text_of([("forecaster", "rain"), *((f"p{n}", text) for n, text in enumerate(texts))])


def visitors(*texts, delimiter=";"):
    rows = [("forecaster", "7"), *((f"p{n}", text) for n, text in enumerate(texts))]
    return text_of(rows, delimiter=delimiter)


@pytest.mark.parametrize(
    ("texts", "options", "percentages"),
    [
        (["0.7", "1", "0", ".5", "2E-2"], {}, [70, 100, 0, 50, 2]),
        (["70", "2", "0", "1,250"], {}, [70, 2, 0, 1.25]),
        (["70%", "0.5 %", "0.5", "７５％"], {}, [70, 0.5, 50, 75]),
        (["70", "0.5"], {"scale": "percent"}, [70, 0.5]),
        (["1", "0"], {"scale": "percent"}, [1, 0]),
        (["0.7", "", "NA", "-"], {}, [70]),
    ],
)
def test_probabilities(texts, options, percentages):
    assert units(tournament(probabilities(*texts), **options)) == [(p * 10_000,) for p in percentages]


@pytest.mark.parametrize(
    ("texts", "lines"), [(["0.2", "70", "0.4", "1"], [3]), (["20", "70", "0.4", "0"], [4])]
)
def test_a_mix_of_scales_names_the_rarer_kind(texts, lines):
    error = refusal(tournament, probabilities(*texts))
    assert places(error) == [(line, "rain") for line in lines]
    assert "out of range" in str(error)
    assert error.needs == {"scale"}


def test_a_stated_scale_is_not_second_guessed():
    error = refusal(tournament, probabilities("70", "80"), scale="fraction")
    assert (error.total, error.needs) == (2, set())


def test_values_of_numeric_questions_do_not_set_the_scale():
    assert units(tournament("name,rain,7\nAnn,0.5,50\n")) == [(500000,), (10000,)]


@pytest.mark.parametrize(
    ("file", "options", "values"),
    [
        (visitors("1,250", "0,5", "1,5", "2,5"), {}, [1.25, 0.5, 1.5, 2.5]),
        (visitors("1,250", "0.5", "1.5", "2.5"), {}, [1250, 0.5, 1.5, 2.5]),
        ("name;rain;7\nAnn;0,5;1.250\n", {}, [2500, 1250]),  # Her own 0,5 shows what she means.
        (visitors("1.125", "7.250", delimiter=","), {}, [1.125, 7.25]),
        (visitors("1.250"), {"decimal": "comma"}, [1250]),
        (visitors("1,250"), {"decimal": "comma"}, [1.25]),
        (visitors("1 250", "1'250.5", "$1,250.50", "15 €", "1e3"), {}, [1250, 1250.5, 1250.5, 15, 1000]),
    ],
)
def test_quantities(file, options, values):
    assert units(tournament(file, **options)) == [(value * 200,) for value in values]


@pytest.mark.parametrize("text", ["-5", "−5", "(5)", "-$5", "($5.00)"])
def test_negative_quantities(text):
    assert units(tournament(visitors(text), "question,lower,upper\n7,-10,0\n")) == [(500000,)]


@pytest.mark.parametrize(
    "file",
    [
        visitors("1.250"),
        visitors("1,250", delimiter=","),
        visitors("1,250", "0,5", "0,5", "0,5", "0.5"),
        visitors("1,250", "0,5", "1,5"),
        visitors("1.250", "1300", delimiter=","),
        visitors("1.125", "0,5", delimiter=","),
        "name;7;rain;tour;cup [Red]\nAnn;1,250\nBo;2,5;0,5;0,25;1,0\n",
    ],
)
def test_a_mark_that_could_be_either_is_asked_about(file):
    error = refusal(tournament, file)
    assert (places(error), error.needs) == ([(2, "7")], {"decimal"})


@pytest.mark.parametrize("typos", [["1,25"], ["1,25", "1,5", "2,4"]])
def test_typos_do_not_turn_thousands_into_decimals(typos):
    file = visitors("1,250", "2,400", "1,300", *typos, delimiter=",")
    assert places(refusal(tournament, file)) == [(2, "7"), (3, "7"), (4, "7")]
    assert units(tournament(file, decimal="point"))[:3] == [(250000,), (480000,), (260000,)]


def test_a_typo_or_an_option_does_not_change_other_outcomes():
    header = "question,outcome,lower,upper,options\n"
    error = refusal(read_questions, source(header + 'a,"1,300",0,5000,\nb,"1,25",0,5000,\n'))
    assert (places(error), error.needs) == ([(2, "outcome")], {"decimal"})
    file = source(header + 'a,1.234,0,5000,\nb,"1,5",,,"1,5|2,5"\n')
    assert read_questions(file).questions[0].outcome == "1.234"


def test_one_decimal_point_does_not_shrink_a_round_bound():
    error = refusal(read_questions, source("question;outcome;lower;upper\na;1250.5;0;5.000\n"))
    assert (places(error), error.needs) == ([(2, "upper")], {"decimal"})


def test_a_bare_one_among_percent_signs_is_asked_about():
    file = probabilities("70%", "1", "5%", "0")
    error = refusal(tournament, file)
    assert (places(error), error.needs) == ([(3, "rain")], {"scale"})
    assert units(tournament(file, scale="percent"))[1] == (10000,)
    assert units(tournament(file + "Zed,0.2\n"))[1] == (1000000,)


@pytest.mark.parametrize("text", ["5001", "-1", "5%", "1_0", "1,2,3", "12 34", "1e999"])
def test_bad_quantities(text):
    assert places(refusal(tournament, visitors(text))) == [(2, "7")]


def test_picks_among_percentages_are_asked_about_but_a_long_shot_is_not():
    file = "Name,rain,tour\nAnn,90,1\nBob,{}\n"
    error = refusal(tournament, file.format("1,0"))
    assert (places(error), error.needs) == ([(3, "rain")], {"scale"})
    assert units(tournament(file.format("1,0"), scale="percent"))[2] == (10000,)
    assert units(tournament(file.format("100,0"))) == [(900000,), (10000,), (1000000,), (0,)]


@pytest.mark.parametrize(
    ("percents", "first"),
    [([50, 36], None), ([50, 36] + [0.1] * 28, None), ([50, 49], 505051), ([3] * 30, 33333)],
)
def test_only_options_that_were_given_a_share_can_have_been_rounded(percents, first):
    questions = "question,options\nq," + "|".join(f"o{n}" for n in range(30))
    rows = "".join(f"Ann,q,o{n},{percent}%\n" for n, percent in enumerate(percents))
    file = "forecaster,question,option,probability\n" + rows
    if first is None:
        assert "not 100%" in str(refusal(tournament, file, questions))
    else:
        assert units(tournament(file, questions))[0][0] == first
