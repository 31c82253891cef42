import pytest

from .samples import places, refusal, text_of, tournament, units


def probabilities(*texts):
    return text_of([("forecaster", "rain"), *((f"p{n}", text) for n, text in enumerate(texts))])


def visitors(*texts, delimiter=";"):
    rows = [("forecaster", "7"), *((f"p{n}", text) for n, text in enumerate(texts))]
    return text_of(rows, delimiter=delimiter)


@pytest.mark.parametrize(
    ("texts", "options", "percentages"),
    [
        (["0.7", "1", "0", ".5", "2E-2"], {}, [70, 100, 0, 50, 2]),
        (["70", "1", "0", "1,250"], {}, [70, 1, 0, 1.25]),
        (["70%", "0.5 %", "0.5", "７５％"], {}, [70, 0.5, 50, 75]),
        (["70", "0.5"], {"scale": "percent"}, [70, 0.5]),
        (["1", "0"], {"scale": "percent"}, [1, 0]),
        (["0.7", "", "NA", "-"], {}, [70]),
    ],
)
def test_probabilities(texts, options, percentages):
    assert units(tournament(probabilities(*texts), **options)) == [(p * 10_000,) for p in percentages]


@pytest.mark.parametrize(
    ("texts", "lines"), [(["0.2", "70", "0.4", "1"], [3]), (["20", "70", "0.4", "1"], [4])]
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
        (visitors("1,250", "0,5"), {}, [1.25, 0.5]),
        (visitors("1,250", "0.5"), {}, [1250, 0.5]),
        (visitors("1.250", "1.000,5"), {}, [1250, 1000.5]),
        (visitors("1.250", delimiter=","), {}, [1.25]),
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
    "file", [visitors("1.250"), visitors("1,250", delimiter=","), visitors("1,250", "0,5", "0.5")]
)
def test_a_mark_that_could_be_either_is_asked_about(file):
    error = refusal(tournament, file)
    assert (places(error), error.needs) == ([(2, "7")], {"decimal"})


@pytest.mark.parametrize("text", ["5001", "-1", "5%", "1_0", "1,2,3", "12 34", "1e999"])
def test_bad_quantities(text):
    assert places(refusal(tournament, visitors(text))) == [(2, "7")]
