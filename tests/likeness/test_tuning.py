import json

import pytest

from tiepoint.engine.errors import SettingError
from tiepoint.engine.tuning import Profile, Tuning


@pytest.mark.parametrize(
    ("kind", "setting", "message"),
    [
        (Tuning, {"sift_weight": 1.01}, "weight a must be a number from 0 to 1, not 1.01"),
        (Tuning, {"sift_weight": "0.5"}, "weight a must be a number"),
        (Tuning, {"global_weight": float("nan")}, "weight w must be a number from 0 to 1, not nan"),
        (Tuning, {"stage_percentage": 0.7}, "stage percentage must be a number from 1 to 100"),
        (Tuning, {"final_percentage": 101}, "final percentage"),
        (Tuning, {"stage_threshold": -1}, "stage threshold must be a number of 0 or more"),
        (Tuning, {"final_threshold": float("inf")}, "final threshold"),
        (Tuning, {"method": "best"}, "method must be one of combined, multicue, psc, not 'best'"),
        (Tuning, {"first_stage": "both"}, "first stage must be one of global, local"),
        (Tuning, {"speed": 1}, "no setting called speed"),
        (Profile, {"dimensions": 100}, "PCA size must be 128, 64 or 32, not 100"),
        (Profile, {"daisy": "no"}, "daisy must be true or false, not 'no'"),
        (Profile, {"pooling": "sum"}, "pooling must be one of average, max"),
    ],
)
def test_a_wrong_setting_is_named(kind, setting, message):
    with pytest.raises(SettingError, match=message):
        kind.from_json(setting)


@pytest.mark.parametrize(
    "settings",
    [Tuning("psc", 0, 1, 100, "local", 1.5), Profile(colour=False, daisy=True, dimensions=32, pooling="max")],
)
def test_settings_survive_json(settings):
    assert type(settings).from_json(json.loads(json.dumps(settings.to_json()))) == settings
