"""The paper's non-uniform sampling: space-time boxes of at most k events, and one random event from each."""

import numpy as np
from numba import njit


@njit(cache=True)
def _select(values: np.ndarray, order: np.ndarray, low: int, high: int, rank: int) -> None:
    """Hoare's selection, in place: afterwards nothing in order[low:rank] exceeds anything in order[rank:high + 1]."""
    while low < high:
        pivot, left, right = values[order[(low + high) // 2]], low, high
        while left <= right:
            while values[order[left]] < pivot:
                left += 1
            while values[order[right]] > pivot:
                right -= 1
            if left <= right:
                order[left], order[right] = order[right], order[left]
                left, right = left + 1, right - 1
        if rank <= right:
            high = right
        elif rank >= left:
            low = left
        else:
            return


@njit(cache=True)
def boxes(points: np.ndarray, most: int, room: int) -> tuple[np.ndarray, np.ndarray]:
    """Halve (axes, count) points at the median of each box's longest side, until none holds more than `most`.

    Large boxes are halved first, and there are never more than `room`. Returns the points' order and, for each box,
    its first and its end position in that order.
    """
    order = np.arange(points.shape[1])
    queue = np.empty((2 * room, 2), np.int64)
    found = np.empty((room, 2), np.int64)
    queue[0, 0], queue[0, 1] = 0, len(order)
    head, tail, done = 0, 1, 0
    while head < tail:
        first, end = queue[head, 0], queue[head, 1]
        head += 1
        if end - first <= most or done + tail - head + 2 > room:
            found[done, 0], found[done, 1] = first, end
            done += 1
            continue
        longest, length = 0, -1.0
        for axis in range(len(points)):
            low, high = np.inf, -np.inf
            for position in range(first, end):
                low, high = min(low, points[axis, order[position]]), max(high, points[axis, order[position]])
            if high - low > length:
                longest, length = axis, high - low
        middle = (first + end) // 2
        _select(points[longest], order, first, end - 1, middle)
        queue[tail, 0], queue[tail, 1], queue[tail + 1, 0], queue[tail + 1, 1] = first, middle, middle, end
        tail += 2
    return order, found[:done]


def sample(events: np.ndarray, most: int, room: int, pixel_time: float, rng: np.random.Generator) -> np.ndarray:
    """At most `room` events. For the shape of the boxes, `pixel_time` seconds count as one pixel."""
    if not len(events):
        return events
    points = np.stack([events["x"], events["y"], (events["t"] - events["t"][0]) / (pixel_time * 1e6)])
    order, found = boxes(points, most, room)
    return events.take(order[rng.integers(found[:, 0], found[:, 1])])
