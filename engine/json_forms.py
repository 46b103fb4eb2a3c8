"""Results as JSON, in the one form that the command line and reports share."""

from typing import Any

import numpy as np

from tiepoint.engine.arrays import Floats
from tiepoint.engine.results import Clones, Group, Location, Match, Picture, Search, UnreadFile
from tiepoint.engine.wording import sentence, tie_points

Json = dict[str, Any]


def search_json(search: Search) -> Json:
    """Every location of a picture is a match of its own here."""
    query = search.query
    return {
        "query": query.name,
        "member": query.member or None,
        "sha256": query.sha256,
        "frame": query.frame,
        "size": list(query.size),
        "region": search.region and list(search.region),
        "outcome": search.outcome.value,
        "coverage": search.coverage.share,
        "matches": [row for match in search.matches for row in match_json(search, match)],
    }


def match_json(search: Search, match: Match) -> list[Json]:
    """One object for each location of the match."""
    regions = match.proof.regions
    finding = {
        "score": match.score,
        "relation": match.relation.value,
        "verified": match.verified,
        "mirrored": bool(regions and regions[0].mirrored),
        "tie_points": tie_points(match.proof),
        "homography": regions[0].homography.tolist() if regions else None,
        "outlines": [[_polygon(region.query_outline), _polygon(region.match_outline)] for region in regions],
        "sentence": sentence(match.proof, search.query.size),
        "cues": dict(match.cues),
        "mark": match.review.mark and match.review.mark.value,
        "note": match.review.note,
    }
    return [_placed(match.picture, location) | finding for location in match.picture.locations]


def group_json(group: Group) -> Json:
    hashes = {member.picture.id: member.picture.sha256 for member in group.members}
    return {
        "members": [
            _placed(member.picture, location)
            | {"relation": member.relation.value, "crop_of": [hashes[whole] for whole in member.crop_of]}
            for member in group.members
            for location in member.picture.locations
        ]
    }


def clones_json(clones: Clones) -> Json:
    return {
        "path": clones.picture.name,
        "member": clones.picture.member or None,
        "clones": [
            {
                "outlines": [_polygon(region.query_outline), _polygon(region.match_outline)],
                "mirrored": bool(region.mirrored),
                "tie_points": len(region.query_points),
            }
            for region in clones.regions
        ],
    }


def unread_json(unread: UnreadFile) -> Json:
    return {"path": str(unread.path), "member": unread.member or None, "reason": unread.reason}


def _placed(picture: Picture, location: Location) -> Json:
    return {
        "path": str(location.path),
        "member": location.member or None,
        "sha256": picture.sha256,
        "frame": picture.frame,
        "size": list(picture.size),
    }


def _polygon(outline: Floats) -> Any:
    return outline.astype(np.float64).round(1).tolist()
