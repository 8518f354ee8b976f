"""Running one job, from the start. What an earlier attempt stored is passed over."""

import logging
import tempfile
from pathlib import Path

from snapfind.errors import SnapfindError, UnavailableError
from snapfind.holdings import Holdings
from snapfind.importing.runs import run_import, run_photo_import, run_rebuild
from snapfind.importing.uploads import Upload
from snapfind.jobs.board import Job, Note, Outcome
from snapfind.jobs.progress import Progress, recorded_progress
from snapfind_services.assembly import open_gateway
from snapfind_services.gateway.enrolment import Enrolment
from snapfind_services.runtime.status import status_of
from snapfind_services.settings import Settings

MOST_ATTEMPTS = 10  # so that a job that takes its worker down does not do so for ever

_log = logging.getLogger(__name__)


def run_job(data: Holdings, job: Job) -> None:
    if job.state in ("done", "failed"):
        return None
    if job.attempts >= MOST_ATTEMPTS:
        cause = f"its worker stopped {MOST_ATTEMPTS} times before the end; was memory short?"
        return data.jobs.finish(job, Outcome(), cause)
    data.jobs.update(job.job_id, state="running", attempts=job.attempts + 1)
    _log.info("job begun", extra={"job_id": job.job_id, "kind": job.kind})
    progress = recorded_progress(data.jobs, job.job_id)
    try:
        if job.kind == "rebuild":
            outcome = Outcome(counts=run_rebuild(data, progress, auto=job.task["auto"]))
        else:
            with tempfile.TemporaryDirectory(prefix="snapfind-") as folder:
                outcome = _import(data, job, Path(folder), progress)
    except Exception as error:
        code, cause = status_of(error)
        if code.name != "UNAVAILABLE":
            return data.jobs.finish(job, Outcome(), cause)
        data.jobs.update(job.job_id, state="waiting", attempts=job.attempts)
        raise UnavailableError("a store", cause) from error
    _log.info("job done", extra={"job_id": job.job_id, "counts": outcome.counts})
    return data.jobs.finish(job, outcome)


def _import(data: Holdings, job: Job, folder: Path, progress: Progress) -> Outcome:
    with progress("Unpacking", 0):
        upload = Upload.unpack(map(data.jobs.part, job.task["parts"]), job.task["name"], folder)

    def note(source: str, message: str) -> Note:
        return Note(source=upload.told(source), message=upload.told(message))

    try:
        if job.kind == "import_photos":
            photos = run_photo_import(data, upload.photos(), progress)
            failures = [note(f.source, f.cause) for f in photos.failures]
            return Outcome(counts=photos.counts, failures=failures)
        done = run_import(data, upload.catalog(), progress, auto=job.task["auto"])
    except SnapfindError as error:
        raise type(error)(upload.told(str(error))) from error
    with progress("Checking", 0), open_gateway(data, Settings(), alone=True) as gateway:
        found = Enrolment(data, gateway.backends.calls()).check_all(done.added)
        warnings = [note(source, warning.message) for source, warning in found]
    return Outcome(
        counts=done.counts | {"warnings": len(warnings)},
        failures=[note(f.source, f.cause) for f in done.failures],
        warnings=warnings,
    )
