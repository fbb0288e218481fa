"""A mistake in a config is an error that names the key."""

import pytest

from sscn.errors import InputError
from sscn.experiments.config_reader import load_config, make_config
from tests.experiments.tiny import tiny


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[training]\nlearning_rat = 1", "'training.learning_rat'. Did you mean 'training.learning_rate'"),
        ("epochs = 3", "Did you mean 'training.epochs'"),
        ("[modle]\nfamily = 'ssc-fcn'", "Did you mean 'model.family'"),
        ("model = 3", "unknown key 'model'"),
        ("training.epochs = 'many'", "training.epochs: .*'many'"),
        ("training.epochs = nan", "training.epochs"),
        ("training.batch_size = 2.5", "training.batch_size"),
        ("model.widths = 8", "model.widths"),
        ("model.widths = [8, 0]", "model.widths.1"),
        ("model.family = 'unet'", "model.family: .*ssc-unet"),
        ("protocol = ['aligned']", "protocol"),
        ("model.family = 'ssc-c3'\nmodel.widths = [8, 16]", "model: ssc-c3 .* one width"),
        ("protocol = 'rotated'\ninput.layout = 'pixels'", "needs input.layout sphere"),
        ("seed = 1\nseed = 2", "line 3"),
    ],
)
def test_a_mistake_is_named(text, message, tmp_path):
    (tmp_path / "mine.toml").write_text(f"dataset = 'generated-shapes'\n{text}\n")
    with pytest.raises(InputError, match=rf"mine\.toml.*{message}"):
        load_config(tmp_path / "mine.toml")


def test_a_config_survives_being_saved_on_windows(tmp_path):
    (tmp_path / "mine.toml").write_text(tiny().to_toml(), encoding="utf-8-sig", newline="\r\n")
    assert load_config(tmp_path / "mine.toml") == tiny()
    assert load_config(tmp_path / "mine.toml", {"training.epochs": 3}) == tiny(epochs=3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"seed": True}, "seed cannot be true or false"),
        ({"protocol": ""}, "protocol: Input should be"),
        ({"input.features": ["one", "one"]}, "names a feature twice"),
        ({"input.voxel_size": 0.1}, "input.voxel_size has no effect"),
        ({"model.widths": [1024] * 16}, "past the limit"),
    ],
)
def test_settings_that_cannot_be_meant_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        make_config({"dataset": "generated-shapes"} | settings)
