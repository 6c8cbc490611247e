"""The paper's preprocessing of a crop: binarise, make it white on black, deskew, and centre it on 50 x 50."""

import cv2
import numpy as np

from digits.crops import resize, rim

WARPED, CENTRED = 40, 50


def binarised(crop: np.ndarray) -> np.ndarray:
    """Otsu's threshold on grey. The ink is the side that takes less of the crop and of its rim."""
    grey = resize(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), WARPED, WARPED)
    mask = cv2.threshold(grey, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    return 255 - mask if mask.mean() + rim(mask).mean() > 255 else mask


def skew(ink: np.ndarray) -> float:
    """How far the ink moves to the right for each row down."""
    moments = cv2.moments(ink)
    return float(np.clip(moments["mu11"] / moments["mu02"], -1, 1)) if moments["mu02"] > 1e-2 else 0.0


def deskewed(ink: np.ndarray) -> np.ndarray:
    """Sheared until x and y are uncorrelated, on a canvas wide enough to lose nothing."""
    (height, width), lean = ink.shape, skew(ink)
    shear = np.array([[1, -lean, height / 2 * (1 + lean)], [0, 1, 0]])
    return cv2.warpAffine(ink, shear, (width + height, height))


def centred(ink: np.ndarray) -> np.ndarray:
    """With the ink's box in the middle. Specks do not count; a display digit's separate segments do."""
    _, _, stats, _ = cv2.connectedComponentsWithStats((ink > 127).astype(np.uint8))
    if len(stats) < 2:
        return np.zeros((CENTRED, CENTRED), np.uint8)
    blobs = stats[1:][stats[1:, 4] >= 0.15 * stats[1:, 4].max()]
    x, y = (CENTRED - blobs[:, :2].min(axis=0) - (blobs[:, :2] + blobs[:, 2:4]).max(axis=0)) // 2
    return cv2.warpAffine(ink, np.array([[1.0, 0, x], [0, 1, y]]), (CENTRED, CENTRED))


def normalised(crops: np.ndarray) -> np.ndarray:
    """RGB crops as uint8 (count, 50, 50)."""
    return np.stack([centred(cv2.blur(deskewed(binarised(crop)), (3, 3))) for crop in crops])
