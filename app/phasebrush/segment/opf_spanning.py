"""Borůvka's minimum spanning tree, and the path costs along it.

Edges are ranked by length, then by their lower and their higher row. No two rank alike, so there is only one tree.
"""

import numpy as np

from phasebrush.arrays import Array, Floats, Mask
from phasebrush.compute import kernel
from phasebrush.segment.opf_boxes import boxes, nearest_strangers

Edges = tuple[Array, Floats]  # (m, 2) int32 rows, the lower first; (m,) squared lengths
NO_EDGES: Edges = np.empty((0, 2), np.int32), np.empty(0, np.float32)


def spanning_tree(points: Floats, fresh: Mask, certain: Edges = NO_EDGES, likely: Edges = NO_EDGES) -> Edges:
    """The tree of distinct points, given edges `certain` to be in it and the `likely` tree of those not `fresh`."""
    count = len(points)
    tree = boxes(points)
    fresh = fresh[tree.order]
    parents = np.arange(count, dtype=np.int32)
    found = [_join(parents, *certain)]
    partners, lengths = np.full(count, -1, np.int32), np.zeros(count, np.float32)
    while sum(len(ends) for ends, _ in found) < count - 1:
        groups = _roots(parents)
        placed_groups = groups[tree.order]
        reach = np.full(count, np.inf, np.float32)
        _shorten(reach, groups, *likely)
        asking = _lapsed(reach, groups, placed_groups, partners, lengths)
        nearest_strangers(tree, asking, placed_groups, fresh, reach, partners, lengths)
        found.append(_join(parents, *_shortest_exits(groups, tree.order, partners, lengths, *likely)))
    return np.concatenate([ends for ends, _ in found]), np.concatenate([sizes for _, sizes in found])


def path_costs(edges: Edges, prototypes: Mask) -> Floats:
    """Each point's least possible longest edge on a path from a prototype; such paths lie on the tree."""
    ends, lengths = edges
    rising = np.argsort(lengths)
    return _flood(ends[rising], lengths[rising], prototypes.copy())


@kernel()
def _root(parents: Array, point: int) -> int:
    while parents[point] != point:
        parents[point] = parents[parents[point]]
        point = parents[point]
    return point


@kernel()
def _roots(parents: Array) -> Array:
    for point in range(len(parents)):
        parents[point] = parents[parents[point]]  # a parent is never a later row, so it is done already
    return parents.copy()


@kernel()
def _join(parents: Array, ends: Array, lengths: Floats) -> Edges:
    """Merge the groups along these edges, and return the edges without repeats."""
    kept_ends, kept_lengths = ends.copy(), lengths.copy()
    kept = 0
    for edge in range(len(ends)):
        first, second = _root(parents, ends[edge, 0]), _root(parents, ends[edge, 1])
        if first != second:
            parents[max(first, second)] = min(first, second)
            kept_ends[kept, 0], kept_ends[kept, 1], kept_lengths[kept] = ends[edge, 0], ends[edge, 1], lengths[edge]
            kept += 1
    return kept_ends[:kept], kept_lengths[:kept]


@kernel()
def _shorten(reach: Floats, groups: Array, ends: Array, lengths: Floats) -> None:
    for edge in range(len(ends)):
        first, second = groups[ends[edge, 0]], groups[ends[edge, 1]]
        if first != second:
            reach[first], reach[second] = min(reach[first], lengths[edge]), min(reach[second], lengths[edge])


@kernel()
def _lapsed(reach: Floats, groups: Array, placed_groups: Array, partners: Array, lengths: Floats) -> Array:
    """The points that must search again. A partner still in another group is still the nearest: it sets a reach."""
    asking = np.empty(len(groups), np.int32)
    count = 0
    for point in range(len(groups)):
        group = placed_groups[point]
        if partners[point] >= 0 and groups[partners[point]] != group:
            reach[group] = min(reach[group], lengths[point])
        else:
            partners[point], asking[count] = -1, point
            count += 1
    return asking[:count]


@kernel()
def _shortest_exits(
    groups: Array, order: Array, partners: Array, lengths: Floats, likely_ends: Array, likely_lengths: Floats
) -> Edges:
    """Each group's first-ranked edge to another, among the points' partners and the likely edges."""
    count = len(groups)
    ends, shortest = np.empty((count, 2), np.int32), np.full(count, np.inf, np.float32)
    for edge in range(count + len(likely_ends)):
        if edge < count:
            one, other, length = np.int32(order[edge]), partners[edge], lengths[edge]
        else:
            one, other, length = (
                likely_ends[edge - count, 0],
                likely_ends[edge - count, 1],
                likely_lengths[edge - count],
            )
        if other < 0 or groups[one] == groups[other]:
            continue
        low, high = min(one, other), max(one, other)
        for group in (groups[one], groups[other]):
            if length < shortest[group] or (
                length == shortest[group] and (low, high) < (ends[group, 0], ends[group, 1])
            ):
                ends[group, 0], ends[group, 1], shortest[group] = low, high, length
    kept = 0
    for group in range(count):
        if groups[group] == group:
            ends[kept, 0], ends[kept, 1], shortest[kept] = ends[group, 0], ends[group, 1], shortest[group]
            kept += 1
    return ends[:kept], shortest[:kept]


@kernel()
def _flood(ends: Array, lengths: Floats, reached: Mask) -> Floats:
    """Join edges from the shortest up. The edge that first links a group to a prototype is the cost of all in it."""
    costs = np.zeros(len(reached), np.float32)
    parents, ring = np.empty(len(reached), np.int32), np.empty(len(reached), np.int32)
    for point in range(len(reached)):
        parents[point] = ring[point] = point
    for edge in range(len(ends)):
        first, second = _root(parents, ends[edge, 0]), _root(parents, ends[edge, 1])
        if reached[first] != reached[second]:
            point = second if reached[first] else first
            while not reached[point]:
                costs[point], reached[point] = lengths[edge], True
                point = ring[point]
        parents[max(first, second)] = min(first, second)
        ring[first], ring[second] = ring[second], ring[first]
    return costs
