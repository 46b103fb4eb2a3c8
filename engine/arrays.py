"""Names for the array types that cross packages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Pixels = NDArray[np.uint8]  # height × width grey, or height × width × 3 RGB
Size = tuple[int, int]  # width, height
Box = tuple[int, int, int, int]  # x, y, width, height
