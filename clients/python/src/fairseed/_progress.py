"""Progress bars. Where `shown` is None, they show on a terminal and in a notebook."""

import sys
from typing import Any

from tqdm import tqdm

from fairseed.v1.job_pb2 import Job


def _bar(shown: bool | None, **settings: Any) -> "tqdm[Any]":
    if shown is None:
        shown = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    # Plain text works in every notebook, with or without widgets.
    return tqdm(disable=not shown, leave=False, **settings)


def transfer_bar(size: int, shown: bool | None) -> "tqdm[Any]":
    return _bar(shown, total=size, unit="B", unit_scale=True)


def job_bar(shown: bool | None) -> "tqdm[Any]":
    return _bar(shown, desc="waiting", unit="", miniters=0)


def show_job(bar: "tqdm[Any]", job: Job) -> None:
    if bar.disable or not job.progress.activity:
        return
    total = job.progress.total or None
    if (job.progress.activity, total) != (bar.desc, bar.total):
        bar.desc, bar.total = job.progress.activity, total
        bar.reset()
    bar.update(job.progress.done - bar.n)
