"""Where tasks run: in this process, in local workers, or on a Dask cluster."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor

import joblib
from threadpoolctl import threadpool_limits

from qsift.errors import InputError, import_extra
from qsift.studies.tasks import Outcome, Task, execute, failure

_CONNECT_SECONDS = 5


def outcomes(
    tasks: Sequence[Task], jobs: int | None, scheduler: str | None
) -> Generator[Outcome, None, None]:
    """Run the tasks, and yield each outcome as soon as it is there."""
    if tasks and scheduler:
        yield from _on_dask(tasks, scheduler)
    elif tasks:
        yield from _on_this_machine(tasks, jobs or joblib.cpu_count())


def _on_this_machine(tasks: Sequence[Task], jobs: int) -> Iterator[Outcome]:
    """joblib gives each worker its share of the threads."""
    parallel = joblib.Parallel(min(jobs, len(tasks)), return_as="generator_unordered")
    try:
        # Linear algebra rounds differently on several threads, so it gets one everywhere.
        with threadpool_limits(1, "blas"):
            yield from parallel(joblib.delayed(execute)(task) for task in tasks)
    except BrokenExecutor as error:
        raise ChildProcessError(
            "a worker was killed, perhaps for lack of memory. Finished tasks are stored: "
            "run again, with fewer --jobs"
        ) from error


def _on_dask(tasks: Sequence[Task], scheduler: str) -> Iterator[Outcome]:
    """Dask itself reruns what a lost worker held."""
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        futures = client.map(execute, tasks, pure=False, batch_size=1000)
        identities = {
            future.key: task.identity for future, task in zip(futures, tasks, strict=True)
        }
        finishing = distributed.as_completed(
            futures, loop=client.loop, with_results=True, raise_errors=False
        )
        del futures  # A future that is kept holds its result in a worker's memory.
        for future, result in finishing:
            if isinstance(result, Outcome):
                yield result
            elif future.status == "error":
                yield failure(identities[future.key], future.exception())
            else:
                raise ConnectionError(
                    f"lost the Dask scheduler at {scheduler}. Finished tasks are stored: run again"
                )
