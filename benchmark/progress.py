"""Progress bars, with the time left."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

_POLL_SECONDS = 0.5
_LOGGED_SHARE = 0.1


@contextmanager
def progress_bar(total: float, look: Callable[[], tuple[str, float]]) -> Iterator[None]:
    """Shows the label and the work done that `look` returns. A log file gets a line per tenth."""
    console = Console(stderr=True)
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("left"),
        TimeRemainingColumn(),
        console=console,
        speed_estimate_period=600,
    )
    task = bar.add_task(look()[0], total=total)
    over = threading.Event()

    def follow() -> None:
        logged = 0.0
        while True:
            ending = over.wait(_POLL_SECONDS)
            label, done = look()
            bar.update(task, description=label, completed=done)
            if ending:
                return
            if not console.is_interactive and done - logged >= _LOGGED_SHARE * total:
                console.print(bar.get_renderable())
                logged = done

    with bar:
        follower = threading.Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield
        finally:
            over.set()
            follower.join()
