import io
import json

import numpy as np
import pytest
from PIL import Image, ImageColor

from sscn.analysis.grids import PATTERNS, occupancy
from sscn.analysis.stack import Stack
from sscn.figures.film import EMPTY, INPUT, OUT_OF_REACH, for_player, make_film
from sscn.figures.film_gif import film_gif


def test_pictures_show_the_counted_sites_and_costs_add_up():
    film = make_film(PATTERNS["one site"](), Stack(3, 3, 3, planes=2))
    sc = film.shots["SC"]
    assert [shot.sites for shot in sc] == [np.count_nonzero(shot.picture) for shot in sc] == [1, 9, 25, 9]
    assert [shot.flops for shot in sc] == [0, 4 * 9, 4 * (9 + 81), 4 * (9 + 81 + 25)]
    assert [shot.memory for shot in sc] == [0, 2 * 9, 2 * (9 + 25), 2 * (9 + 25 + 9)]
    assert film.captions[3] == "Layer 3: 2 × 2, stride 2, to 16 × 16"


def test_the_field_colours_the_inputs_that_it_counts():
    inputs = PATTERNS["two pieces"]()
    for shots in make_film(inputs, Stack(stride_every=3), (15, 14), show_field=True).shots.values():
        for shot in shots:
            assert np.count_nonzero(shot.picture[inputs] >= INPUT) == shot.reach
            assert np.count_nonzero(shot.picture == OUT_OF_REACH) == inputs.sum() - shot.reach


@pytest.mark.parametrize(("site", "kept"), [(None, 8), ((1, 2, 3), 4)])
def test_a_cut_hides_woken_sites_in_front_and_changes_no_count(site, kept):
    inputs = occupancy(np.random.default_rng(0).normal(size=(50, 3)), 16)
    whole, cut = (make_film(inputs, Stack(depth=2), site, cut_open=flag).shots["SC"][2] for flag in (False, True))
    assert np.array_equal(cut.picture[..., :kept], whole.picture[..., :kept])
    assert np.array_equal(cut.picture[..., kept:], np.where(inputs, INPUT, EMPTY)[..., kept:])
    assert cut.sites == whole.sites


def test_an_empty_grid_makes_a_film():
    film = make_film(PATTERNS["empty"](), Stack(3, 12, 2), (0, 0), show_field=True)
    assert [shot["sites"] for shot in json.loads(json.dumps(for_player(film)))["operators"][1]["shots"]] == [0] * 13


def test_the_gif_adds_a_ring_of_colour_in_each_frame():
    film = make_film(PATTERNS["curve"](), Stack(depth=3))
    gif = Image.open(io.BytesIO(film_gif(film)))
    assert gif.n_frames == 4
    for number in range(4):
        gif.seek(number)
        pixels = np.array(gif.convert("RGB"), int)
        counts = [(np.abs(pixels - ImageColor.getrgb(color)).max(axis=2) < 6).sum() for color in film.colors[INPUT:]]
        assert [count > 1000 for count in counts] == [layer <= number for layer in range(4)]
