"""4 by 4 matrices as sixteen numbers, acting on row vectors as Maya's do."""

from __future__ import annotations

import functools
import math
from typing import Sequence, Tuple

Matrix = Sequence[float]
Point = Tuple[float, ...]

IDENTITY: Matrix = tuple(float(at % 5 == 0) for at in range(16))
_ROTATE_ORDERS = ("xyz", "yzx", "zxy", "xzy", "yxz", "zyx")


def product(*factors: Matrix) -> Matrix:
    return functools.reduce(_multiply, (each for each in factors if each != IDENTITY), IDENTITY)


def translation(offset: Sequence[float], sign: float = 1) -> Matrix:
    return (*IDENTITY[:12], *(sign * each for each in offset), 1.0)


def scaling(factors: Sequence[float]) -> Matrix:
    x, y, z = factors
    return (x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, 0, 0, 0, 1)


def shearing(shear: Sequence[float]) -> Matrix:
    xy, xz, yz = shear
    return (1, 0, 0, 0, xy, 1, 0, 0, xz, yz, 1, 0, 0, 0, 0, 1)


def rotation(radians: Sequence[float], order: int = 0) -> Matrix:
    return product(*(_about(at, radians[at]) for at in map("xyz".index, _ROTATE_ORDERS[order])))


def carry(point: Sequence[float], matrix: Matrix) -> Point:
    x, y, z = point
    return tuple(
        x * matrix[at] + y * matrix[4 + at] + z * matrix[8 + at] + matrix[12 + at]
        for at in range(3)
    )


def inverse(matrix: Matrix) -> Matrix:
    """Of an affine matrix. A singular one gives the identity."""

    def cofactor(row: int, column: int) -> float:
        rows, columns = [4 * ((row + n) % 3) for n in (1, 2)], [(column + n) % 3 for n in (1, 2)]
        (a, b), (c, d) = ([matrix[start + at] for at in columns] for start in rows)
        return a * d - b * c

    determinant = sum(matrix[column] * cofactor(0, column) for column in range(3))
    if determinant == 0:
        return IDENTITY
    linear = list(IDENTITY)
    for row in range(3):
        linear[4 * row : 4 * row + 3] = [cofactor(at, row) / determinant for at in range(3)]
    return product(translation(matrix[12:15], -1), linear)


def _multiply(left: Matrix, right: Matrix) -> Matrix:
    return tuple(
        sum(left[start + at] * right[4 * at + column] for at in range(4))
        for start in range(0, 16, 4)
        for column in range(4)
    )


def _about(axis: int, radians: float) -> Matrix:
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix = list(IDENTITY)
    matrix[5 * first] = matrix[5 * second] = math.cos(radians)
    matrix[4 * first + second] = math.sin(radians)
    matrix[4 * second + first] = -math.sin(radians)
    return tuple(matrix)
