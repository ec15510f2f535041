"""Long jobs on a page: their progress, and a button to cancel. Every tab sees them."""

import threading
from collections.abc import Sequence

import streamlit as st

from qaviz.ui.common import frame
from qaviz.ui.common.job import Job

MAX_RUNNING = 3

Command = tuple[str, ...]
_jobs: dict[Command, Job] = {}
_starting = threading.Lock()


def start(title: str, command: Sequence[str]) -> None:
    with _starting:
        running = [each for each, job in _jobs.items() if job.is_running]
        if len(running) >= MAX_RUNNING:
            st.toast(f"{MAX_RUNNING} jobs are running. Wait for one, or cancel it.")
        elif tuple(command) not in running:
            _jobs[tuple(command)] = Job(title, command)


def show_jobs() -> None:
    running = {}
    with st.container():
        for command, job in list(_jobs.items()):
            if job.is_running:
                running[command] = job
            elif job.has_failed or job.is_cancelled:
                _show_stopped(command, job)
            else:
                frame.notice(f"{job.title}: done.")
                _jobs.pop(command, None)
        if running:
            _show_running(running)


@st.fragment(run_every=1)
def _show_running(running: dict[Command, Job]) -> None:
    for command, job in running.items():
        if not job.is_running:
            st.rerun()
        bar, button = st.columns([6, 1], vertical_alignment="center")
        with bar:
            frame.note(f"{job.title}. {job.message}")
            st.progress(job.share)
        button.button("Cancel", key=f"cancel {command}", on_click=job.cancel, width="stretch")


def _show_stopped(command: Command, job: Job) -> None:
    message, again, dismiss = st.columns([5, 1, 1], vertical_alignment="center")
    with message:
        if job.is_cancelled:
            frame.notice(f"{job.title}: cancelled. What was finished is kept.")
        else:
            frame.problem(f"{job.title}. {job.message}")
    label = "Resume" if job.is_cancelled else "Try again"
    again.button(
        label, key=f"again {command}", on_click=start, args=(job.title, command), width="stretch"
    )
    if dismiss.button("Dismiss", key=f"drop {command}", width="stretch"):
        _jobs.pop(command, None)
        st.rerun()
