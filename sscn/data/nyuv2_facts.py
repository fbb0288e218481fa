"""NYU Depth v2's split (Silberman et al. 2012) and its 894 classes as 40 (Gupta et al. 2013)."""

import numpy as np

FRAMES = range(1, 1450)

# The lengths of the runs of consecutive frames: of test frames and of training frames in turn.
_RUNS = (
    2, 6, 1, 4, 5, 2, 1, 6, 16, 2, 2, 8, 2, 1, 5, 12, 4, 4, 8, 25, 3, 5, 5, 1, 4, 2, 1, 15, 3, 11, 3, 1, 6, 3, 23, 4, 6,
    7, 3, 27, 1, 13, 1, 6, 3, 5, 7, 10, 7, 7, 3, 2, 3, 7, 11, 15, 2, 2, 10, 19, 7, 4, 3, 13, 4, 15, 6, 5, 8, 13, 5, 2,
    9, 30, 6, 1, 12, 4, 3, 3, 3, 9, 3, 3, 17, 7, 5, 7, 4, 8, 5, 4, 2, 3, 5, 11, 6, 5, 2, 4, 2, 4, 3, 4, 2, 3, 6, 2, 6,
    4, 5, 2, 2, 2, 3, 6, 8, 3, 2, 5, 5, 2, 4, 8, 2, 14, 29, 12, 5, 5, 5, 6, 3, 9, 14, 3, 3, 4, 6, 6, 3, 34, 3, 8, 3, 6,
    3, 3, 4, 9, 3, 11, 4, 2, 3, 2, 8, 13, 5, 5, 4, 5, 3, 8, 3, 8, 3, 3, 2, 8, 2, 2, 2, 3, 2, 16, 10, 3, 9, 1, 7, 1, 4,
    7, 3, 3, 9, 3, 2, 7, 15, 3, 6, 2, 2, 2, 3, 2, 6, 7, 5, 4, 12, 3, 5, 5, 5, 2, 3, 11, 4, 3, 12, 9, 6, 4, 11, 1, 3, 2,
    7, 5, 2, 13, 4, 2, 6, 6, 3, 3, 4, 7, 2, 2, 2, 14, 8, 2, 8, 5, 8, 6, 4, 5, 4, 7, 9,
)  # fmt: skip
TEST_FRAMES = frozenset((np.flatnonzero(np.repeat(np.arange(len(_RUNS)) % 2 == 0, _RUNS)) + 1).tolist())

# Neighbouring frames show the same room, so we hold out whole runs of consecutive training frames: every tenth run,
# from the third. They are spelled out so that a part of the data set has the same frames in the same splits.
_VALIDATION_RUNS = (
    (19, 20), (135, 136), (274, 278), (415, 429), (572, 578), (665, 667), (745, 758),
    (920, 925), (1024, 1031), (1120, 1122), (1221, 1225), (1333, 1334), (1434, 1440),
)  # fmt: skip
VALIDATION_FRAMES = frozenset(frame for first, last in _VALIDATION_RUNS for frame in range(first, last + 1))
OFFICIAL_FRAMES = {
    "train": frozenset(FRAMES) - TEST_FRAMES - VALIDATION_FRAMES,
    "val": VALIDATION_FRAMES,
    "test": TEST_FRAMES,
}

# Each of the first 37 classes is one raw class. The raw classes that are listed nowhere are "other prop".
_SINGLES = (
    21, 11, 3, 157, 5, 83, 19, 28, 59, 88, 64, 7, 80, 36, 42, 89, 169, 119, 122, 143, 141, 4, 85, 17, 172, 15, 135, 123,
    26, 45, 331, 158, 124, 24, 144, 136, 55,
)  # fmt: skip
_OTHER_STRUCTURE = (
    8, 25, 33, 38, 51, 53, 57, 58, 62, 65, 79, 94, 104, 112, 134, 153, 215, 216, 223, 225, 238, 241, 242, 256, 295, 301,
    339, 342, 354, 363, 372, 380, 392, 408, 412, 453, 456, 463, 477, 497, 541, 550, 553, 567, 573, 582, 591, 609, 612,
    615, 642, 645, 657, 658, 659, 663, 667, 668, 686, 700, 702, 777, 778, 782, 850, 861, 868, 874,
)  # fmt: skip
_OTHER_FURNITURE = (
    12, 43, 48, 50, 87, 106, 111, 161, 163, 174, 183, 204, 214, 219, 221, 224, 236, 262, 278, 291, 298, 313, 343, 344,
    356, 359, 373, 393, 401, 414, 418, 419, 430, 443, 444, 447, 448, 457, 458, 460, 462, 475, 479, 485, 486, 493, 494,
    498, 499, 509, 510, 515, 521, 524, 540, 549, 551, 554, 556, 558, 576, 580, 608, 625, 703, 734, 770, 772, 797, 800,
    803, 804, 813, 814, 815, 820, 829, 835, 858, 863, 882, 892,
)  # fmt: skip

CLASS_OF_RAW = np.full(895, 40, np.uint8)
"""From 1 to 40, for each raw label from 1 to 894. In both, 0 is unlabelled."""
CLASS_OF_RAW[[0, *_SINGLES]] = range(38)
CLASS_OF_RAW[list(_OTHER_STRUCTURE)] = 38
CLASS_OF_RAW[list(_OTHER_FURNITURE)] = 39
