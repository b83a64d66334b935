import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qsift import studies
from qsift.errors import InputError
from qsift.studies.spec import BUILT_IN


def sizes(study):
    return [(point["size"], point["rate"]) for point in study.points]


def test_a_grid_is_every_combination_once(toy):
    study = studies.load_study(toy("size = [2, 1, 2.0]\nrate = [1, 1.0, 0.5]", seeds=[7, 3, 7]))
    assert sizes(study) == [(2, 1), (2, 0.5), (1, 1), (1, 0.5)]
    assert study.seeds == (7, 3)


@pytest.mark.parametrize(
    ("quick", "expected"),
    [("[quick.grid]\nsize = 9", [(9, 2)]), ("[[quick.grid]]\nsize = 9", [(9, 1)])],
)
def test_quick_overrides_or_replaces_the_grid(toy, quick, expected):
    path = toy(f"size = [1, 2]\nrate = 2\n[quick]\nseeds = 1\n{quick}")
    small = studies.load_study(path, quick=True)
    assert (sizes(small), small.seeds) == (expected, (0,))
    assert sizes(studies.load_study(path)) == [(1, 2), (2, 2)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows(toy, encoding):
    path = toy('Size = 4\n" name " = "café "')
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert studies.load_study(path).points[0].items() >= {("size", 4), ("name", "café")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"grid": "szie = 1"}, "Did you mean 'size'"),
        ({"top": "titel = 'x'"}, "Did you mean 'title'"),
        ({"grid": "rate = 1"}, "needs size"),
        ({"grid": "size = '3'"}, "size must be a whole number"),
        ({"grid": "size = []"}, "empty list"),
        ({"grid": "size = 1\nrate = 0,5"}, "line 6"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": 900_000}, "past the limit"),
    ],
)
def test_mistakes_are_named(toy, arguments, message):
    with pytest.raises(InputError, match=message):
        studies.load_study(toy(**arguments))


def test_a_misspelt_built_in_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'es-neuro'"):
        studies.load_study("es-nuero")


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_quick_size_of_a_built_in_study_is_smaller(name):
    small, full = (studies.load_study(name, quick=quick) for quick in (True, False))
    assert small.points != full.points or len(small.seeds) < len(full.seeds)
    assert len(small.points) * len(small.seeds) < len(full.points) * len(full.seeds)


KEYS = st.sampled_from(["size", "rate", "name", "seeds", "grid", "quick", "title", "Size"])
VALUES = st.sampled_from(
    ["1", "-1", "nan", "true", "'a'", "[]", "[[1]]", "{}", "2024-01-01", "[1]"]
)
LINES = st.builds("{} = {}".format, KEYS, VALUES) | st.sampled_from(
    ["[grid]", "[[grid]]", "[quick]"]
)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(LINES, max_size=5), st.booleans())
def test_any_file_loads_or_is_refused_by_name(toy, lines, quick):
    path = toy()
    path.write_text("\n".join(['kind = "toy_kind:KIND"', *lines]))
    try:
        outcome = bool(studies.load_study(path, quick=quick).points)
    except InputError as error:
        outcome = "toy.toml" in str(error)
    assert outcome
