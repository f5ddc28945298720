"""One of the user's modules, which works as it is imported."""

import fractions


def prepare() -> fractions.Fraction:
    return fractions.Fraction(1, 3)


THIRD = prepare()
