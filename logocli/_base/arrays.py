"""Names for the array types in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float32]
Pixels = NDArray[np.uint8]
Labels = NDArray[np.str_]
