"""The geometry of a match or a clone as text, to the last bit."""

import base64
import json
from collections.abc import Sequence

import numpy as np

from tiepoint.engine.proof import Region

_ARRAYS = {  # of a region: the type and the columns of each
    "homography": ("<f8", 3),
    "query_points": ("<f4", 4),
    "match_points": ("<f4", 4),
    "query_outline": ("<f4", 2),
    "match_outline": ("<f4", 2),
}


def to_text(regions: Sequence[Region]) -> str:
    return json.dumps(
        [
            {"agreement": float(region.agreement), "mirrored": bool(region.mirrored), "negative": bool(region.negative)}
            | {
                name: base64.b64encode(np.asarray(getattr(region, name), kind).tobytes()).decode()
                for name, (kind, _) in _ARRAYS.items()
            }
            for region in regions
        ]
    )


def from_text(text: str) -> tuple[Region, ...]:
    return tuple(
        Region(
            **fields
            | {
                name: np.frombuffer(base64.b64decode(fields[name]), kind).reshape(-1, columns)
                for name, (kind, columns) in _ARRAYS.items()
            }
        )
        for fields in json.loads(text)
    )
