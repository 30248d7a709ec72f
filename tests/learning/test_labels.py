import pytest

from heroframe import HeroframeError
from heroframe.learning.labels import read_data
from heroframe.learning.recipe import read_recipe


def read(tmp_path, text):
    for name in ("a.jpg", "b, c.mp4"):
        (tmp_path / name).touch()
    (tmp_path / "labels.csv").write_bytes(text.encode())
    return [(label.path.name, label.times, label.value, label.group) for label in read_data(tmp_path)]


@pytest.mark.parametrize(
    "text",
    [
        'file,time_seconds,grade,group\na.jpg,,2.5,x\n"b, c.mp4",61.5,1,y\n',
        "\ufeffMine;;;\r\n\r\nGroup;File;Time Seconds;Beauty\r\nx; a.jpg;;2,5\r\n;;;\r\ny;b, c.mp4;1:01,5;Yes\r\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == [("a.jpg", (), 2.5, "x"), ("b, c.mp4", (61.5,), 1, "y")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,grade\na.jpg,1\ngone.jpg,1", "csv:3: .*gone.jpg is missing"),
        ("file,grade\na.jpg,1\n\na.jpg,2", "csv:4: a.jpg repeats .*csv:2"),
        ("file,grade\na.jpg,nan", "csv:2: 'nan' is not a number"),
        ("file,grade\na.jpg,2,5", "csv:2: there are more cells"),
        ("file,beauty,arousal\na.jpg,1,2", "csv:1: .*--column.*beauty, arousal"),
        ("a.jpg,1", "csv:1: a header"),
    ],
)
def test_a_problem_is_named_by_file_and_line(tmp_path, text, cause):
    with pytest.raises(HeroframeError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize("name", ["default", "interestingness", "interestingness-video", "graded-relevance"])
def test_every_shipped_recipe_is_valid(name):
    assert any(system.learner for system in read_recipe(name).systems.values())


@pytest.mark.parametrize(
    ("system", "cause"),
    [
        ('features = ["hsb"], learner = "svr"', "no descriptor is named 'hsb'"),
        ('features = ["hsv"], learner = "svr", parameters = {c = 1}', "no parameter of svr"),
    ],
)
def test_a_bad_recipe_names_the_system_and_the_cause(tmp_path, system, cause):
    (tmp_path / "recipe.toml").write_text(f"[systems]\nmine = {{ {system} }}")
    with pytest.raises(HeroframeError, match=f"systems.mine: {cause}"):
        read_recipe(tmp_path / "recipe.toml")
