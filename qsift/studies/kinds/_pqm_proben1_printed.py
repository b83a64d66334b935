"""Numbers printed by dos Santos, Sousa, Araujo and da Silva."""

# fmt: off
TABLE_3 = {
    "cancer": {
        "accuracy": [
            0.5269, 0.7148, 0.8423, 0.8930, 0.9336, 0.9566, 0.9647, 0.9730, 0.9733, 0.9753,
            0.9763, 0.9764, 0.9766, 0.9773, 0.9765, 0.9769, 0.9770, 0.9774, 0.9775, 0.9772,
        ],
        "expected_ones": [
            46.3695, 25.9858, 12.7966, 7.8277, 3.9903, 1.8340, 1.1213, 0.4200, 0.4945, 0.3059,
            0.1581, 0.1571, 0.1543, 0.1461, 0.1543, 0.1510, 0.1488, 0.1426, 0.1423, 0.1449,
        ],
    },
    "gene": {
        "accuracy": [
            0.5778, 0.7862, 0.8619, 0.8781, 0.8809, 0.8829, 0.8827, 0.8814, 0.8808, 0.8796,
            0.8790, 0.8787, 0.8777, 0.8777, 0.8781, 0.8768, 0.8775, 0.8772, 0.8772, 0.8769,
        ],
        "expected_ones": [
            38.3819, 13.2412, 5.1163, 3.7319, 3.5152, 3.3877, 3.3940, 3.4649, 3.4963, 3.5675,
            3.6003, 3.6177, 3.6754, 3.6798, 3.6539, 3.7269, 3.6924, 3.7104, 3.7047, 3.7227,
        ],
    },
}
"""For hidden sizes 1 to 20."""
# fmt: on

AT_MOST_ONE = {1: 0.1548, 19: 0.9874}
"""P(y <= 1) on cancer by hidden size, from the text beside Fig. 4."""


def accuracy_tolerance(hidden: int) -> float:
    """How far our accuracy may be from Table 3. Small networks depend most on unstated details."""
    return 0.12 if hidden == 1 else 0.05 if hidden < 10 else 0.025
