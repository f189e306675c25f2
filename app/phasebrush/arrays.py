"""Names for the array types that cross module borders. Positions are always (row, column)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Labels = NDArray[np.uint8]  # 0 is unmarked or excluded, 1..255 are classes
Mask = NDArray[np.bool_]
Shape = tuple[int, int]
Window = tuple[slice, slice]  # rows and columns, each with a start and a stop inside the image
