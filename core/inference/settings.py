"""How a comparison is made, apart from its recipe."""

from dataclasses import dataclass

from ..checks import check_choice, check_number
from ..errors import InputError

INTERVALS = {
    "expanded": "percentile, widened for small samples",
    "percentile": "plain percentile",
    "bca": "BCa, bias-corrected and accelerated",
}
MOST_RESAMPLES = 1_000_000
FEWEST_USERS, MOST_USERS = 4, 10**15


@dataclass(frozen=True, kw_only=True)
class Settings:
    confidence: float = 0.95
    resamples: int = 10_000
    seed: int = 0
    interval: str = "expanded"
    quantile: float | None = None  # compare this quantile (0.5 is the median) in place of the mean
    split: tuple[float, ...] | None = None  # the planned shares of users, control first; equal unless given
    running: bool = False  # the test goes on, and may be stopped for what it shows
    planned_users: int | None = None  # in all groups, for a test that is or was watched as it ran
    users_so_far: int | None = None  # in the whole test, when the values analysed cover only some of them

    def __post_init__(self) -> None:
        check_number("confidence", self.confidence, 0.5, 0.999)
        check_number("resamples", self.resamples, 100, MOST_RESAMPLES, whole=True)
        check_number("seed", self.seed, 0, 2**32, whole=True)
        check_choice("interval", self.interval, INTERVALS)
        object.__setattr__(self, "resamples", int(self.resamples))
        object.__setattr__(self, "seed", int(self.seed))
        if self.quantile is not None:
            check_number("quantile", self.quantile, 0.001, 0.999)
        if self.split is not None:
            object.__setattr__(self, "split", tuple(self.split))
            for share in self.split:
                check_number("Each share of the planned split", share, 1e-6, 1e12)
        if self.running not in (True, False):
            raise InputError(f"running must be true or false, not {self.running!r}.")
        object.__setattr__(self, "running", bool(self.running))
        for name, label in (("planned_users", "The planned users"), ("users_so_far", "The users so far")):
            if (users := getattr(self, name)) is not None:
                check_number(label, users, FEWEST_USERS, MOST_USERS, whole=True)
                object.__setattr__(self, name, int(users))
        if self.users_so_far is not None and not self.is_watched:
            raise InputError("users_so_far needs running or planned_users.")

    @property
    def is_watched(self) -> bool:
        """Whether the result must survive repeated looks, which ending the test does not undo."""
        return self.running or self.planned_users is not None

    @property
    def alpha(self) -> float:
        return round(1 - self.confidence, 12)


def parse_split(text: str) -> tuple[float, ...] | None:
    """A planned split as people type it: "90/10", "90:10" or "50%, 25%, 25%"."""
    parts = text.translate(str.maketrans("/:,;%", "     ")).split()
    try:
        return tuple(float(part) for part in parts) or None
    except ValueError:
        raise InputError("Give the planned split as one number for each group, such as 90/10.") from None
