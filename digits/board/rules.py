"""From the classifier's probabilities to digits, with the board's rule that no digit comes twice."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from digits.classes import SEGMENT

FLOOR = 1e-5  # no probability counts as less, so that one confident mistake cannot outweigh all other cells


def evidence(probabilities: np.ndarray) -> np.ndarray:
    """The logarithm of each digit's probability, of either kind: (crops, 10)."""
    return np.log(probabilities[:, :SEGMENT] + probabilities[:, SEGMENT:] + FLOOR)


def assign(scores: np.ndarray) -> tuple[np.ndarray, float]:
    """The likeliest different digits from 1 to 9 for up to nine rows of evidence, and how sure that is.

    The confidence is the probability of this assignment among those that differ from it by one exchange.
    """
    count = len(scores)
    table = np.vstack([scores[:, 1:], np.zeros((9 - count, 9))])  # further rows take the digits left over
    chosen = linear_sum_assignment(table, maximize=True)[1]
    gains = table[:, chosen] - table[np.arange(9), chosen][:, None]
    rivals = np.triu(np.exp(gains + gains.T), 1)[:count].sum()
    return chosen[:count] + 1, float(1 / (1 + rivals))


def decide(scores: np.ndarray, unique: bool, forced: int) -> tuple[str, float]:
    """The digits of some rows of evidence, and their confidence.

    With `unique`, the rule may decide up to `forced` rows that the classifier doubts or reads otherwise.
    More would mean that the rule does not hold here, or that these are no digits.
    """
    digits, confidence = assign(scores) if unique else (scores.argmax(axis=1), 1.0)
    own = np.sort(np.exp(scores[np.arange(len(scores)), digits]))
    confidence = min(confidence, 3 * own[forced]) if unique else own[0]
    return "".join(map(str, digits)), min(1.0, float(confidence))
