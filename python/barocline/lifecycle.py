"""Ends open runs with a checkpoint on a stop signal, and when the interpreter exits.

While a run is open, the stop signals that have their default action get a handler that raises
SystemExit in the main thread. It only records the signal while that thread steps or edits, and
while a run has several ranks, which have to agree on the step at which they stop.
"""

import atexit
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from barocline import _core


@dataclass
class ProcessState:
    sessions: set[_core.Session] = field(default_factory=set)
    """The sessions that have not ended."""
    pending_signal: int = 0
    """Received, and not yet raised in the main thread."""
    terminating_signal: int = 0
    """Raised as SystemExit in the main thread; the runs of other threads stop on it."""
    deferral_depth: int = 0
    native_block_count: int = 0
    is_exiting: bool = False
    native_lock: threading.Lock = field(default_factory=threading.Lock)


state = ProcessState()


def is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def is_exiting() -> bool:
    return state.is_exiting


def replace_handlers(old: object, new: "signal._HANDLER") -> None:
    """Replaces only the handler `old`, so a program's own handlers and nohup's SIG_IGN remain."""
    for number in _core.stop_signals:
        if signal.getsignal(number) is old:
            signal.signal(number, new)


def register_session(session: _core.Session) -> None:
    state.sessions.add(session)
    if is_main_thread():
        state.terminating_signal = 0  # the program has caught SystemExit, if there was one
        replace_handlers(signal.SIG_DFL, handle_signal)


def unregister_session(session: _core.Session) -> None:
    state.sessions.discard(session)
    if is_main_thread() and not state.sessions:
        replace_handlers(handle_signal, signal.SIG_DFL)


def end_session(session: _core.Session, signal_number: int = 0) -> None:
    """Collective. Writes a checkpoint, the last records and the summary."""
    try:
        if not session.has_ended:
            is_signalled = signal_number or state.terminating_signal
            session.stop_early("a signal" if is_signalled else "the caller")
    finally:
        if session.has_ended:
            unregister_session(session)


def drop_session(session: _core.Session) -> None:
    """Ends a serial run. A parallel run stays open, because ending it is collective."""
    if session not in state.sessions or state.is_exiting:
        return
    with suspend_signal_exit():
        if session.rank_count == 1:
            end_session(session)
        unregister_session(session)
    if state.pending_signal and not (state.sessions or state.deferral_depth):
        signal.raise_signal(state.pending_signal)  # Python discards SystemExit from a finaliser


def handle_signal(number: int, _frame: object) -> None:
    if not state.sessions and not state.deferral_depth:
        # The last run ended in another thread, which cannot restore the default action.
        replace_handlers(handle_signal, signal.SIG_DFL)
        signal.raise_signal(number)
    # A repeated signal must not interrupt the checkpoints.
    elif not (state.terminating_signal or state.is_exiting):
        state.pending_signal = number
        raise_pending_signal()


def raise_pending_signal() -> None:
    if state.pending_signal and not state.deferral_depth:
        sessions = list(state.sessions)
        if all(session.rank_count == 1 for session in sessions):
            raise_for_signal(state.pending_signal)


def poll_signal(session: _core.Session, *, is_closing: bool = False) -> int:
    """Collective. The number of a signal that any rank has received, or 0.

    A signal that has been raised still prevents further steps, but closing does not raise it again.
    """
    raised_signal = 0 if is_closing else state.terminating_signal
    number = state.pending_signal or raised_signal or _core.get_native_signal()
    return session.reduce_signal(number) if session.rank_count > 1 else number


def raise_for_signal(number: int) -> None:
    """Does nothing for 0. The exit status is the command's after a clean stop."""
    if not number:
        return
    if is_main_thread():
        state.pending_signal = 0
        state.terminating_signal = 0 if number == signal.SIGINT else number
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(0)


@contextmanager
def suspend_signal_exit() -> Iterator[None]:
    """Makes `handle_signal` only record a signal."""
    is_main = is_main_thread()
    if is_main:
        state.deferral_depth += 1
    try:
        yield
    finally:
        if is_main:
            state.deferral_depth -= 1


@contextmanager
def defer_signals() -> Iterator[None]:
    """Delays the SystemExit of a stop signal until the end of the block."""
    with suspend_signal_exit():
        yield
    if is_main_thread():
        raise_pending_signal()


@contextmanager
def catch_signals(session: _core.Session) -> Iterator[None]:
    """Forwards to `poll_signal` the signals that `handle_signal` would not receive."""
    with ExitStack() as stack:
        if not is_main_thread():
            stack.enter_context(catch_signals_natively())
        elif not session.has_ended:
            replace_handlers(signal.SIG_DFL, handle_signal)  # another thread may have opened it
            if (
                session.rank_count > 1
                and signal.getsignal(signal.SIGINT) is signal.default_int_handler
            ):
                signal.signal(signal.SIGINT, handle_signal)
                stack.callback(signal.signal, signal.SIGINT, signal.default_int_handler)
        yield


@contextmanager
def catch_signals_natively() -> Iterator[None]:
    """Delays the default action of stop signals until all threads have left such a block.

    Python sets handlers only in the main thread, and runs them only between calls into the engine.
    """
    with state.native_lock:
        state.native_block_count += 1
        _core.set_native_handlers(True)
    try:
        yield
    finally:
        with state.native_lock:
            state.native_block_count -= 1
            if not state.native_block_count:
                _core.set_native_handlers(False)
                if number := _core.get_native_signal():
                    try:
                        end_all_sessions(number)
                    finally:
                        signal.raise_signal(number)


@atexit.register
def end_all_sessions(signal_number: int = 0) -> None:
    state.is_exiting = True
    # A thread that steps with other ranks has to agree with them on the last step.
    while state.native_block_count and any(
        session.rank_count > 1 for session in list(state.sessions)
    ):
        state.terminating_signal = signal.SIGTERM
        time.sleep(0.001)
    _core.begin_interpreter_exit()
    with ExitStack() as stack:  # so that one failure does not prevent the other checkpoints
        for session in list(state.sessions):
            if session.rank_count == 1:
                stack.callback(end_session, session, signal_number)


def reset_in_child() -> None:
    """Discards the sessions after a fork, since they belong to the parent process."""
    global state
    state = ProcessState()
    replace_handlers(handle_signal, signal.SIG_DFL)
    _core.set_native_handlers(False)


os.register_at_fork(after_in_child=reset_in_child)
