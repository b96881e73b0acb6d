"""The run loop of the command, controlled from Python."""

import json
import math
import signal
import tomllib
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self

from barocline import _core, lifecycle
from barocline.arrays import Field, Fields, export_array
from barocline.errors import InputError
from barocline.read_only import make_read_only
from barocline.settings import ArrayStore, Settings, encode_case, resolve_array_files
from barocline.times import Duration, Epoch, Time, to_model_time, to_seconds, to_step_count

if TYPE_CHECKING:
    import xarray

NO_STEP_LIMIT = 2**63 - 1
# The maximum wall time of one call into the engine, so that Python can print and handle signals.
MAX_CALL_SECONDS = 0.1


class Communicator(Protocol):
    """An MPI communicator with a Fortran handle, such as mpi4py's."""

    def py2f(self) -> int: ...


@dataclass(frozen=True)
class FinalStatus:
    """The attributes of a session that remain readable after it is closed."""

    time: float
    step: int
    dt: float
    is_on_gpu: bool
    has_ended: bool
    is_end_deferred: bool
    summary: str


class Simulation:
    """A simulation on a CPU or GPU, with its initial state set and ready to run.

    Use it in a `with` block, or call `close()`, to end the run and free its memory.

    A *duration* is a number of seconds, text such as `"6h"`, or a timedelta of Python, NumPy or
    pandas in any unit up to weeks. An *instant* (`until`, and the keys that end in `.start`, `.end`
    or `.times`) is a duration since the start of the run, or a date of those libraries or of
    cftime, which is interpreted in the run's calendar. Either may be wrapped in a `DataArray`.

    Args:
        case: The name of a built-in case, any path that `barocline run` accepts, or a dict with
            the structure of a case file. Paths in a dict are relative to the working directory.
        settings: Keys that override those of the case, as dotted names or as dicts nested up to 8
            deep. `None` restores a default. Values may be paths, NumPy or xarray scalars, and,
            for a field, profile or factor, arrays.
        out: The output directory. Without it, no files are written.
        restart: Whether to continue from the checkpoint in `out`.
        overwrite: Whether to replace the run that `out` contains.
        device: `"cpu"`, `"gpu"`, or `"auto"` for a GPU if one is usable.
        threads: The number of CPU threads of this process; by default, one for each core.
        comm: An mpi4py communicator. All of its ranks must then make every call.
        quiet: Whether to suppress the progress output.
    """

    def __init__(
        self,
        case: str | PathLike[str] | Settings,
        settings: Settings | None = None,
        *,
        out: str | PathLike[str] | None = None,
        restart: bool = False,
        overwrite: bool = False,
        device: Literal["auto", "cpu", "gpu"] = "auto",
        threads: int | None = None,
        comm: Communicator | None = None,
        quiet: bool = False,
    ) -> None:
        with share_input_errors(comm):
            if (restart or overwrite) and (out is None or restart == overwrite):
                raise InputError(
                    "expected `out` and one of `restart` and `overwrite`, got "
                    f"out={out}, restart={restart}, overwrite={overwrite}"
                )
            self._array_store = ArrayStore()
            name, toml, overrides = encode_case(case, settings or {}, self._array_store)
        session = _core.open_session(
            name=name,
            toml=toml,
            overrides=overrides,
            out=out,
            restart=restart,
            overwrite=overwrite,
            device=device,
            threads=threads or 0,
            communicator=None if comm is None else comm.py2f(),
        )
        self._status: _core.Session | FinalStatus = session
        self._description = session.get_description()
        self._case_text = resolve_array_files(session, out)
        self._quiet = quiet or not session.is_root
        self._is_editing = False
        lifecycle.register_session(session)
        self._finalizer = weakref.finalize(self, lifecycle.drop_session, session)
        self._finalizer.atexit = False  # lifecycle first waits for other threads
        self._wait_for_output()

    @property
    def time(self) -> float:
        """The model time, in seconds; dimensionless for a nondimensional `shell` case."""
        return self._status.time

    @property
    def steps(self) -> int:
        """The number of completed steps, including those before a restart."""
        return self._status.step

    @property
    def dt(self) -> float:
        """The current time step, in the unit of `time`."""
        return self._status.dt

    @property
    def device(self) -> Literal["cpu", "gpu"]:
        """The device that runs the simulation: `"cpu"` or `"gpu"`."""
        return "gpu" if self._status.is_on_gpu else "cpu"

    @property
    def has_ended(self) -> bool:
        """Whether the run has reached its end, failed, or been stopped or closed."""
        return self._status.has_ended or self._status.is_end_deferred

    @property
    def settings(self) -> dict[str, Any]:
        """The case with all defaults, as read-only nested dicts; `copy()` gives plain dicts."""
        return make_read_only(tomllib.loads(self._case_text))

    @property
    def summary(self) -> dict[str, Any]:
        """The contents of summary.json; empty until the run has ended."""
        self._complete_deferred_end()
        return dict(json.loads(self._status.summary or "{}"))

    def step(self, count: int = 1) -> None:
        """Advances by `count` steps, or to the end of the run if that comes first."""
        count = to_step_count("count", count)
        if count < 0:
            raise InputError(f"count: expected at least 0 steps, got {count}")
        self._advance_until(math.inf, self.steps + count)

    def run(
        self,
        until: Time | None = None,
        *,
        callback: Callable[[Self], object] | None = None,
        interval: Duration | None = None,
        steps: int | None = None,
    ) -> None:
        """Runs to the end of the case, or to the first step that reaches `until`.

        Args:
            until: The instant at which to pause. A later call continues from there.
            callback: A function that is called with the simulation wherever `every` would yield.
            interval: The model time between calls of `callback`, as a duration.
            steps: The number of steps between calls of `callback`.
        """
        if callback is not None:
            for _ in self.every(interval, steps=steps, until=until):
                callback(self)
        elif interval is not None or steps is not None:
            raise InputError("callback: expected a function with `interval` or `steps`, got None")
        else:
            self._advance_until(self._convert_until(until), NO_STEP_LIMIT)

    def every(
        self,
        interval: Duration | None = None,
        *,
        steps: int | None = None,
        until: Time | None = None,
    ) -> Iterator[float]:
        """Advances the simulation, and yields the model time at regular pauses and at the end.

        Without `interval` and `steps`, it yields after each step. Pausing does not change the
        result.

        Args:
            interval: A duration; it pauses at the first step that reaches each multiple.
            steps: A step count; it pauses at each multiple.
            until: The instant at which the iteration ends; by default, the end of the case.
        """
        period = None if interval is None else to_seconds("interval", interval)
        steps = None if steps is None else to_step_count("steps", steps)
        if steps is None and period is None:
            steps = 1
        for name, spacing in (("interval", period), ("steps", steps)):
            if not (spacing is None or 0 < spacing < math.inf):
                raise InputError(f"{name}: expected a finite value > 0, got {spacing}")
        end_time = self._convert_until(until)
        while not self._session.has_reached(end_time):
            self._advance_until(
                min(end_time, self._session.compute_next_multiple(period)) if period else end_time,
                (self.steps // steps + 1) * steps if steps else NO_STEP_LIMIT,
                defers_end=True,
            )
            try:
                yield self.time
            except GeneratorExit:
                # Another rank may have left its loop by an exception, and would never join.
                if self._is_serial and not (self._is_editing or lifecycle.is_exiting()):
                    self._complete_deferred_end()
                raise
            if self.has_ended:
                self._complete_deferred_end()
                return

    def field(self, name: str) -> Field:
        """Returns a copy of this rank's part of one field, on the simulation's device.

        The result is a NumPy array on the CPU and a `DeviceArray` on the GPU. A volume has the
        axes (z, y, x), and a surface (y, x) or (layer, y, x); a 2-D grid has no y. A list has one
        axis, with this rank's elements.

        Args:
            name: A diagnostic field or, failing that, any field that the model has registered,
                including integer fields. Outside the root domain, prefix it with `<domain>.`.
        """
        return export_array(self._ready_session.copy_field(name))

    def dataset(self, *names: str) -> "xarray.Dataset":
        """Returns this rank's part of some fields, as an xarray dataset on the host.

        The names, units and coordinates are those of `fields.nc`.

        Args:
            *names: Field names, as for `field`; by default, the model's default output fields.
        """
        from barocline.datasets import build_field_dataset  # xarray is slow to import

        session = self._ready_session
        defaults = (item for item in session.list_diagnostic_fields() if item.is_default)
        return build_field_dataset(session, names or [item.variable.name for item in defaults])

    def statistics(self, *names: str) -> "xarray.Dataset":
        """Returns scalars and profiles of the current state, as an xarray dataset.

        They are global, and equal to a record of `stats.nc`. A missing value is NaN.

        Args:
            *names: The statistics to compute; by default, the model's default statistics.
        """
        from barocline.datasets import build_statistics_dataset

        session = self._ready_session
        declared = {item.variable.name: item for item in session.list_statistics()}
        for name in names:
            if name not in declared:
                raise InputError(f"statistic: expected one of {', '.join(declared)}, got {name}")
        selected = names or [name for name, item in declared.items() if item.is_default]
        return build_statistics_dataset(session, [declared[name].variable for name in selected])

    @property
    def state(self) -> Fields:
        """The checkpointed fields, as read-only `Fields`, valid until the next step or edit.

        For `weather` and `les`, the arrays are views of the engine's memory and not copies.
        """
        return Fields(self._ready_session, writable=False)

    @contextmanager
    def edit(self) -> Iterator[Fields]:
        """Opens the state for writing: `with simulation.edit() as state` gives writable `Fields`.

        At the end of the block, the model applies the changes and recomputes its time step.
        """
        if self._session.has_ended:
            raise InputError("the run has ended, so its state cannot be changed")
        state = Fields(self._ready_session, writable=True)
        # A stop signal is deferred to the end of the block, so no checkpoint has a partial edit.
        with lifecycle.defer_signals():
            self._is_editing = True
            try:
                yield state
            finally:
                # Also after an exception, since what was written in place cannot be undone.
                self._is_editing = False
                self._session.apply_edits(state._finish_edit())
                self._wait_for_output()

    def close(self) -> None:
        """Ends the run at this step, writes a checkpoint and a final record, and frees memory.

        `time`, `steps`, `dt`, `device`, `has_ended`, `settings` and `summary` stay readable.
        """
        if isinstance(self._status, FinalStatus):
            return
        session = self._ready_session
        with lifecycle.defer_signals():
            signal_number = lifecycle.poll_signal(session, is_closing=True)
            lifecycle.end_session(session, signal_number)
            self._wait_for_output()
            self._finalizer.detach()
            self._status = FinalStatus(
                *(getattr(session, member.name) for member in fields(FinalStatus))
            )
            lifecycle.raise_for_signal(signal_number)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        # The other ranks may not have seen the error, and closing would wait for them.
        if error_type is None or self._is_serial:
            self.close()

    def __repr__(self) -> str:
        if isinstance(self._status, FinalStatus):
            return "<Simulation, closed>"
        status = f"at step {self.steps}, t = {self.time:g}, on the {self.device.upper()}"
        return f"<Simulation of {self._description.grid}, {status}>"

    @property
    def _session(self) -> _core.Session:
        if isinstance(self._status, FinalStatus):
            raise InputError("the simulation is closed")
        return self._status

    @property
    def _is_serial(self) -> bool:
        return isinstance(self._status, FinalStatus) or self._status.rank_count == 1

    @property
    def _ready_session(self) -> _core.Session:
        if self._is_editing:
            raise InputError("the simulation is unavailable until the end of the `edit()` block")
        return self._session

    def _convert_until(self, until: Time | None) -> float:
        if until is None:
            return math.inf
        epoch = Epoch(self._description.date, self._description.calendar)
        time = to_model_time("until", until, lambda: epoch)
        if not time >= 0:
            raise InputError(f"until: expected a time of at least 0 s, got {time:g} s")
        # A date or timedelta rounds the time of a step; the rounding must not add a step.
        return time if isinstance(until, float | int | str) else time - min(1e-6, self.dt / 1000)

    def _advance_until(self, time: float, step: int, *, defers_end: bool = False) -> None:
        session = self._ready_session
        self._complete_deferred_end()
        step = min(step, NO_STEP_LIMIT)
        if session.rank_count > 1:
            session.require_same_stop_point(time, step, defers_end)
        with lifecycle.defer_signals(), lifecycle.catch_signals(session):
            try:
                is_paused = False
                while not (signal_number := lifecycle.poll_signal(session)) and not is_paused:
                    is_paused = session.advance_until(time, step, MAX_CALL_SECONDS, defers_end)
                    self._print_output()
                if signal_number == signal.SIGINT:
                    save_checkpoint(session)
                elif signal_number:
                    lifecycle.end_session(session, signal_number)
            except BaseException:
                # From a signal handler, such as KeyboardInterrupt. An engine error ends the run.
                if session.rank_count == 1:
                    save_checkpoint(session)
                raise
            finally:
                if session.has_ended:
                    lifecycle.unregister_session(session)
                self._wait_for_output()
            lifecycle.raise_for_signal(signal_number)

    def _complete_deferred_end(self) -> None:
        """`every` keeps the run open while it yields the last step, so that it can be edited."""
        if self._status.is_end_deferred:
            session = self._ready_session
            with lifecycle.defer_signals():
                lifecycle.end_session(session)
                self._wait_for_output()

    def _wait_for_output(self) -> None:
        """The caller may use the NetCDF library next, and it is not thread-safe."""
        self._session.wait_for_background_work()
        self._print_output()

    def _print_output(self) -> None:
        text = self._session.take_output_text()
        if text and not self._quiet:
            print(text.decode(errors="replace"), end="", flush=True)


def save_checkpoint(session: _core.Session) -> None:
    if not session.has_ended:
        session.write_checkpoint()


@contextmanager
def share_input_errors(comm: Communicator | None) -> Iterator[None]:
    """Raises an InputError from any rank's block on all ranks, to prevent a deadlock."""
    message = ""
    try:
        yield
    except InputError as error:
        if comm is None:
            raise
        message = str(error)
    if comm is not None:
        _core.share_input_error(comm.py2f(), message)
