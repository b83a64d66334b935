"""The outcome of a cross-check, and the test that judges shots."""

from dataclasses import dataclass, field

import numpy as np

from qsift.arrays import Floats

TOLERANCE = 1e-10
SIGNIFICANCE = 0.001


@dataclass(frozen=True)
class CrossCheck:
    """Eq. 8 beside what each simulator, sampler or set of counts gave."""

    expected: Floats
    """P(y = 0..controls) by Eq. 8."""
    distributions: dict[str, Floats]
    """The same from each source: exact, or the shares of the shots."""
    shots: int | None = None
    p_values: dict[str, float] = field(default_factory=dict)
    """For shots: at most the chance of so bad a fit if the source follows Eq. 8."""
    significance: float = SIGNIFICANCE
    """At most this share of checks by shots fail when every source is right."""
    extended: bool = False
    """Whether only one control came from the gates, and the rest by independence."""
    qubits: int | None = None
    skipped: tuple[str, ...] = ()
    """The simulators that were not asked for by name and did not suit the circuit."""

    @property
    def errors(self) -> dict[str, float]:
        """The largest difference from Eq. 8 in any P(y), for each source."""
        return {
            name: float(np.abs(found - self.expected).max())
            for name, found in self.distributions.items()
        }

    @property
    def max_error(self) -> float:
        """The largest of `errors`."""
        return max(self.errors.values())

    @property
    def fits(self) -> dict[str, bool]:
        """Whether each source agrees with Eq. 8."""
        if self.shots is None:
            return {name: error <= TOLERANCE for name, error in self.errors.items()}
        level = self.significance / len(self.p_values)
        return {name: p_value > level for name, p_value in self.p_values.items()}

    @property
    def passed(self) -> bool:
        """Whether every source agrees with Eq. 8."""
        return all(self.fits.values())

    def __bool__(self) -> bool:
        return self.passed  # Otherwise `assert crosscheck(...)` could never fail.

    def __str__(self) -> str:
        named = ", ".join(name for name, fits in self.fits.items() if fits == self.passed)
        verdict = "Passed: Eq. 8 fits" if self.passed else "FAILED: Eq. 8 does not fit"
        if self.shots is None:
            detail = f"largest error {self.max_error:.2g}, tolerance {TOLERANCE:g}"
        else:
            p_value = min(self.p_values.values())
            detail = f"{self.shots:,} shots, p = {p_value:.2g}, significance {self.significance:g}"
        lines = [f"{verdict} {named} ({detail})."]
        if self.extended:
            controls = len(self.expected) - 1
            lines.append(
                f"One control comes from the gates, extended to {controls:,} by independence."
            )
        if self.skipped:
            lines.append(f"Left out for a circuit of this kind or size: {', '.join(self.skipped)}.")
        return "\n".join(lines)


def fit_p_value(counts: Floats, expected: Floats) -> float:
    """How well counts of y fit a distribution. It is valid for any number of shots.

    A chi-square test is not, because most values of y expect far less than one shot. Here the
    count of each value, and of each run of values from 0 up, gets an exact two-sided binomial
    test, and the smallest p-value is multiplied by the number of tests (Bonferroni).
    """
    from scipy.stats import binom

    # The first run and the last two repeat what the single values already say.
    seen = np.concatenate([counts, np.cumsum(counts)[1:-2]])
    chances = np.concatenate([expected, np.cumsum(expected)[1:-2]]).clip(0, 1)
    shots = counts.sum()
    tails = np.minimum(binom.cdf(seen, shots, chances), binom.sf(seen - 1, shots, chances))
    return min(1.0, 2 * float(tails.min()) * len(tails))
