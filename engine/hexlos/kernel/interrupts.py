"""Keeps Ctrl-C working while Numba compiles a kernel, or loads one from its cache."""

import _thread
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_RETRY_SECONDS = 0.005


@contextmanager
def interruptible() -> Iterator[None]:
    """Python runs a handler at its next instruction, which is often in a callback from LLVM.

    An exception there is printed and lost, so the signal is held back until the callback is over.
    """
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return
    retries: list[threading.Timer] = []

    def handle(number: int, frame: FrameType | None) -> None:
        if _loses_exceptions(frame):
            retries.append(threading.Timer(_RETRY_SECONDS, _thread.interrupt_main))
            retries[-1].start()
        else:
            usual(number, frame)

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        for retry in retries:
            retry.join()


def _loses_exceptions(frame: FrameType | None) -> bool:
    while frame is not None:
        if frame.f_code.co_name.startswith(("_raw_object_cache_", "__del__")):
            return True
        frame = frame.f_back
    return False
