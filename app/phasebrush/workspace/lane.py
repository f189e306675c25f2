"""A background thread that runs tasks in turn."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from phasebrush.errors import Cancelled, InputError
from phasebrush.workspace.events import Event, Failure, Problem

Result = TypeVar("Result")


class Lane:
    """With `synchronous`, for tests, each task runs at once on the caller's thread."""

    def __init__(self, name: str, announce: Callable[[Event], None], synchronous: bool) -> None:
        self._announce = announce
        self._executor = None if synchronous else ThreadPoolExecutor(1, f"phasebrush-{name}")
        self._closed = False

    def ask(self, task: Callable[[], Result]) -> Future[Result]:
        """The caller answers for what goes wrong."""
        future: Future[Result] = Future()
        try:
            if self._closed:
                raise Cancelled
            if self._executor:
                return self._executor.submit(task)
            future.set_result(task())
        except (InputError, Cancelled) as error:
            future.set_exception(error)
        return future

    def tell(self, task: Callable[[], object]) -> None:
        """What goes wrong is announced."""
        self.ask(task).add_done_callback(self._report)

    def wait(self) -> None:
        self.ask(lambda: None).exception()

    def close(self) -> None:
        """Finishes the tasks that it has been given."""
        self._closed = True
        if self._executor:
            self._executor.shutdown()

    def _report(self, future: Future[object]) -> None:
        error = future.exception()
        if error and not isinstance(error, Cancelled):
            self._announce(Problem(str(error)) if isinstance(error, InputError) else Failure(error))
