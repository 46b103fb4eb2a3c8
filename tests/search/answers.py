"""Reads searches and groups by the names of their files."""

import numpy as np

from tiepoint.engine.search.homography import project


def name_of(picture):
    return picture.locations[0].path.stem


def relations(search):
    return {name_of(match.picture): match.relation for match in search.matches}


def verified(search):
    return {name_of(match.picture): match for match in search.matches if match.verified}


def names(groups):
    """Each group's names in alphabetical order, and the groups likewise."""
    return sorted(sorted(name_of(member.picture) for member in group.members) for group in groups)


def miss(region, query_points, match_points):
    """The most, in pixels of the match, by which a region's transform misses the places where points belong."""
    return np.hypot(*(project(region.homography, np.array(query_points)) - match_points).T).max()
