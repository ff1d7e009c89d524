import pytest

from rs_sat.render.words import world

LIGHTS = dict.fromkeys(["green_light", "red_light", "car", "person", "rider", "stop_sign", "clear", "follow"], 0)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"a": 0, "b": 1}, "a = 0, b = 1"),
        ({"a": 3, "x[0]": 1, "x[1]": 2}, "a = 3, x = [1, 2]"),
        ({"x[1]": 1, "x[2]": 2}, "x[1] = 1, x[2] = 2"),
        ({"c[0][0]": 1, "c[0][1]": 2, "c[1][0]": 2, "c[1][1]": 1}, "c[0] = [1, 2], c[1] = [2, 1]"),
        (LIGHTS, "all 8 values are 0"),
        (LIGHTS | {"red_light": 1, "car": 1}, "red_light, car (the other 6 are 0)"),
        (LIGHTS | {"red_light": 1, "car": 2}, "red_light = 1, car = 2 (the other 6 are 0)"),
        (dict.fromkeys(LIGHTS, 1) | {"car": 0}, "car = 0 (the other 7 are 1)"),
        ({f"x[{i}]": i % 2 for i in range(8)}, "x = [0, 1, 0, 1, 0, 1, 0, 1]"),
        ({f"x[{i}]": 7 * (i == 150) for i in range(200)}, "x[150] = 7 (the other 199 are 0)"),
    ],
)
def test_a_world_is_shown_by_the_names_of_its_slots(values, words):
    assert world(values) == words
