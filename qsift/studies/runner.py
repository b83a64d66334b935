"""Run whatever a study's folder does not hold yet."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from qsift.errors import InputError, check_count
from qsift.studies import store, tasks, workers
from qsift.studies.spec import Study
from qsift.tables.text import FilePath

MAX_JOBS = 1024


@dataclass(frozen=True)
class RunSummary:
    """Every task of the study either `ran`, was `reused`, or `failed`."""

    ran: int
    reused: int
    errors: Mapping[str, int]
    """How many tasks failed with each message."""

    @property
    def failed(self) -> int:
        return sum(self.errors.values())


def run_study(
    study: Study,
    folder: FilePath,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> RunSummary:
    """Run the tasks that are missing or failed, storing each result as it arrives.

    `jobs` is the number of local processes, one for each core by default. `scheduler` is the
    address of a Dask scheduler to use instead. The results depend on neither.
    """
    if jobs is not None:
        check_count("jobs", jobs, limit=MAX_JOBS)
        if scheduler:
            raise InputError("give jobs or scheduler, not both: a cluster has its own workers")
    planned = tasks.plan(study)
    errors: Counter[str] = Counter()
    with store.writing(Path(folder)) as writer:
        missing = writer.start(study, planned)
        with closing(workers.outcomes(missing, jobs, scheduler)) as outcomes:
            for done, outcome in enumerate(outcomes, start=1):
                writer.record(outcome)
                if outcome.error:
                    errors[outcome.error] += 1
                if progress:
                    progress(done, len(missing))
    return RunSummary(len(missing) - errors.total(), len(planned) - len(missing), dict(errors))
