"""Pairs keypoints by their signatures: against a whole case through the posting lists, or against one picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tiepoint.engine.arrays import Array, Floats
from tiepoint.engine.codes import Segment
from tiepoint.engine.coding.points import GEOMETRY_BITS, HALF_BITS, Points, frames_of
from tiepoint.engine.jit import inline, kernel, popcount, prefetch

MIRRORED, NEGATIVE = 1, 2  # the bits of a pair's variant
FARTHEST = 27  # differing bits of 94, beyond which two points are strangers
NEIGHBOURS = 8  # postings that a query point may vote for
EFFORT = 2000  # postings read for each point, on average, in a case of up to `USUAL_CASE` pictures
USUAL_CASE = 10_000  # in a larger one the effort grows with the root of its size
LIST_COST = 20  # postings could be read in the time that it takes to reach a list
PREFETCHED = 200  # postings of each list, of which four fill a cache line
MIRROR_COST, NEGATIVE_COST = 1, 2  # bits; such copies are rarer, so plain ones win ties


@dataclass(frozen=True, eq=False)
class Pairs:
    """Query points, each beside a stored point that looks like it."""

    slots: Array  # the stored point's picture
    query: Floats  # n × 6 frames
    stored: Floats
    variants: Array
    weights: Floats  # how much more alike the two are than chance would have it

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, rows: Array | slice) -> "Pairs":
        return Pairs(self.slots[rows], self.query[rows], self.stored[rows], self.variants[rows], self.weights[rows])

    def of(self, slot: int) -> "Pairs":
        return self[slice(*np.searchsorted(self.slots, (slot, slot + 1)))]


def probe(
    points: Points, segments: Sequence[Segment], wanted: Array, effort: float = EFFORT, least: float = 0
) -> Pairs:
    """The nearest postings of each point among the `wanted` slots, sorted by slot and then heaviest first.

    Pictures whose pairs together weigh less than `least` are left out. A point takes every posting up to a distance
    rather than a number of them, so no tie is broken by file order.
    """
    words = _affordable(points.words, segments, effort)
    tallies = np.zeros((len(points), FARTHEST + 1), np.int32)
    limits = np.full(len(points), FARTHEST, np.int32)
    found, records, first = [np.empty((0, 4), np.int32)], [np.empty((0, 2), np.uint64)], 0
    for segment in segments:
        starts, postings, owners = (segment.tables[f"point_{name}"] for name in ("starts", "records", "owners"))
        last = first + len(segment.pictures)
        hits = _scan(points.records, words, starts, postings, owners, wanted[first:last], tallies, limits)
        hits = hits.compress(hits[:, 2] <= limits.take(hits[:, 0]), axis=0)
        records.append(postings.take(hits[:, 1], axis=0))
        hits[:, 1] = owners[hits[:, 1]].astype(np.int32) + first
        found.append(hits)
        first = last
    (rows, slots, distances, variants), stored = np.concatenate(found).T, np.concatenate(records)
    weights = _weights(tallies, limits)[rows, distances]
    kept = np.flatnonzero((weights > 0) & (np.bincount(slots, weights)[slots] >= least))
    # Positive floats are ordered as their bits are. Equal pairs stay in the order of their own two pictures' points.
    order = kept[np.argsort((slots[kept].astype(np.int64) << 32) - weights[kept].view(np.int32), kind="stable")]
    frames = points.frames.take(rows[order], axis=0), frames_of(stored.take(order, axis=0))
    return Pairs(slots[order], *frames, variants[order], weights[order])


def match(query: Points, stored: Points) -> Pairs:
    """For each stored point the query points most like it, heaviest first."""
    firsts, seconds = (np.ascontiguousarray(query.records[:, half]) for half in (0, 1))
    rows, columns, variants, weights = _match(firsts, seconds, stored.records).T
    order = np.argsort(-weights, kind="stable")
    frames = query.frames[rows[order]], stored.frames[columns[order]]
    return Pairs(np.zeros(len(order), np.int32), *frames, variants[order], np.sqrt(weights[order], dtype=np.float32))


def _affordable(words: Array, segments: Sequence[Segment], effort: float) -> Array:
    """The words, with -1 for those whose lists are not worth reading: long lists hold points that tell little."""
    words = words.astype(np.int32)
    scale = max(1, sum(np.count_nonzero(segment.live) for segment in segments) / USUAL_CASE)
    costs = np.full(words.shape, int(LIST_COST * scale**0.5), np.int64)
    for segment in segments:
        starts = segment.tables["point_starts"]
        costs += starts[1:].take(words) - starts.take(words)
    budget = effort * len(words) * scale**0.5
    if costs.sum() > budget:
        prices = costs * np.arange(2, words.shape[1] + 2)  # a point's partner is less often under a farther word
        order = np.argsort(prices, axis=None)
        limit = prices.flat[order[np.searchsorted(np.cumsum(costs.take(order)), budget)]]
        words[prices > limit] = -1
    return words


@inline
def _compare(first: int, second: int, other_first: int, other_second: int) -> tuple[int, int]:
    """The distance between two records under the variant that suits them best, and that variant."""
    even, odd = first ^ other_first, second ^ other_second
    negative = popcount(even & np.uint64(1))
    plain = popcount(odd >> np.uint64(GEOMETRY_BITS))
    mirrored = HALF_BITS + MIRROR_COST - plain
    distance = popcount(even >> np.uint64(GEOMETRY_BITS)) + min(plain, mirrored) + NEGATIVE_COST * negative
    return distance, MIRRORED * (mirrored < plain) + NEGATIVE * negative


@kernel
def _scan(
    records: Array,
    words: Array,
    starts: Array,
    postings: Array,
    owners: Array,
    wanted: Array,
    tallies: Array,
    limits: Array,
) -> Array:
    """Rows of point, posting, distance and variant. A point's limit falls as it gathers neighbours."""
    hits, count = np.empty((4 * NEIGHBOURS * len(records), 4), np.int32), 0
    for point in range(len(records)):
        room = np.int64(0)
        for word in words[point]:
            room += np.int64(starts[word + 1] - starts[word]) if word >= 0 else 0
        if count + room > len(hits):
            hits = np.concatenate((hits, np.empty((len(hits) + room, 4), np.int32)))
        for word in words[min(point + 1, len(words) - 1)]:  # lists are short, so the wait for each is most of its cost
            if word >= 0:
                for posting in range(starts[word], min(starts[word + 1], starts[word] + PREFETCHED), 4):
                    prefetch(postings, 2 * posting)
                prefetch(owners, starts[word])
        count += _scan_lists(
            point, records, words, starts, postings, owners, wanted, tallies[point], limits, hits[count:]
        )
    return hits[:count]


@inline
def _scan_lists(
    point: int, records: Array, words: Array, starts: Array, postings: Array, owners: Array, wanted: Array,
    tally: Array, limits: Array, hits: Array,
) -> int:  # fmt: skip
    first, second, limit, count = records[point, 0], records[point, 1], limits[point], 0
    within = tally[: limit + 1].sum()
    for word in words[point]:
        if word < 0:
            continue
        for posting in range(np.uint64(starts[word]), np.uint64(starts[word + 1])):
            distance, variant = _compare(first, second, postings[posting, 0], postings[posting, 1])
            if distance <= limit and wanted[owners[posting]]:
                hits[count, 0], hits[count, 1], hits[count, 2], hits[count, 3] = point, posting, distance, variant
                count, within = count + 1, within + 1
                tally[distance] += 1
                while within - tally[limit] > NEIGHBOURS:
                    within, limit = within - tally[limit], limit - 1
    limits[point] = limit
    return count


@kernel
def _weights(tallies: Array, limits: Array) -> Floats:
    """By point and distance: the margin over the neighbour at the point's limit.

    When a crowd shares the least distance, as hundreds of copies do, they share a small weight instead.
    """
    weights = np.zeros(tallies.shape, np.float32)
    for point in range(len(limits)):
        limit = limits[point]
        for distance in range(limit):
            weights[point, distance] = np.sqrt(limit - distance)
        if tallies[point, limit] > NEIGHBOURS and tallies[point, :limit].sum() == 0:
            weights[point, limit] = NEIGHBOURS / tallies[point, limit]
    return weights


@kernel
def _match(firsts: Array, seconds: Array, records: Array) -> Array:
    """Rows of query point, stored point, variant, and margin over the stored point's next nearest."""
    kept = 3  # the views of a query, and a pattern that repeats, offer a point more than once
    pairs, count = np.empty((kept * len(records), 4), np.int32), 0
    keys, nearest = np.empty(len(firsts), np.int32), np.empty(kept + 1, np.int32)
    for column in range(len(records)):
        first, second = records[column, 0], records[column, 1]
        for row in range(len(keys)):
            distance, variant = _compare(firsts[row], seconds[row], first, second)
            keys[row] = distance << 20 | row << 2 | variant
        floor = np.int32(-1)
        for rank in range(kept + 1):
            least = np.int32(FARTHEST + 2 << 20)
            for row in range(len(keys)):
                least = min(least, keys[row] if keys[row] > floor else np.int32(2**31 - 1))
            nearest[rank] = floor = least
        for key in nearest[:kept]:
            margin = (nearest[kept] >> 20) - (key >> 20)
            if key >> 20 <= FARTHEST:
                pairs[count, 0], pairs[count, 1] = key >> 2 & 2**18 - 1, column
                pairs[count, 2], pairs[count, 3] = key & 3, margin + 1
                count += 1
    return pairs[:count]
