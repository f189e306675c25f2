"""Compiles or loads the kernels before the first stroke needs them."""

import threading

from phasebrush.compute import Job

_DELAY_SECONDS = 0.3  # the window is drawn first
_warm = threading.Event()


def warm_up(closing: threading.Event) -> None:
    """A compilation cannot be cancelled, so this must not run on the worker's thread."""
    if _warm.is_set() or closing.wait(_DELAY_SECONDS):
        return
    job = Job(closing.is_set)
    from phasebrush.measure import field

    field.warm_up()
    job.check()
    from phasebrush.segment import engine

    engine.warm_up(job)
    _warm.set()
