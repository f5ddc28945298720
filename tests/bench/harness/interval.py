"""Student's confidence interval for a mean."""

import math
import statistics
from typing import Sequence

CONFIDENCE = 0.95
STEPS = 10_000


def half_width(values: Sequence[float]) -> float:
    """Half the interval around the mean of two or more values."""
    error = statistics.stdev(values) / math.sqrt(len(values))
    return student_quantile(len(values) - 1) * error


def student_quantile(freedom: int) -> float:
    """The two-sided critical value of t.

    With t = sqrt(freedom) tan(a), the density of a on (0, pi/2) is
    proportional to cos(a) ** (freedom - 1), which is easy to sum.
    """
    step = math.pi / 2 / STEPS
    weights = [math.cos((i + 0.5) * step) ** (freedom - 1)
               for i in range(STEPS)]
    remaining = CONFIDENCE * sum(weights)
    angle = 0.0
    for weight in weights:
        angle += step * min(1, remaining / weight)
        remaining -= weight
        if remaining <= 0:
            break
    return math.sqrt(freedom) * math.tan(angle)
