"""The routes."""

from __future__ import annotations

import json
import threading
from codecs import BOM_UTF8
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from pydantic_core import from_json, to_json

import rs_sat
from rs_sat.errors import InputError, suggestion
from rs_sat.formats import files, shipped
from rs_sat.service.commands import accepted
from rs_sat.service.declarations import declarations
from rs_sat.service.detection import detected
from rs_sat.service.guards import Guards
from rs_sat.service.runner import Runner
from rs_sat.service.schema import (
    Accepted,
    Declarations,
    DetailedJob,
    Detection,
    JobList,
    ListedJob,
    Refusal,
    Status,
    Submission,
    Upload,
)
from rs_sat.service.settings import Settings
from rs_sat.service.store import Entry, Store

_PAGE = Path(__file__).with_name("page")
_REFUSAL_CHARACTERS = 1000  # An error message is cut to this length, since it may quote a huge request.
_MOST_JOBS_LISTED = 1000
_DETECTIONS = 4  # How many files are examined at once. Each takes a process, outside the queue of jobs.
_NO_JOB = "there is no job with this id; it may have been deleted, or have expired"


def _refusals(*codes: int) -> dict[int | str, dict[str, Any]]:
    # "4XX" keeps FastAPI from describing its own form of a 422, which this server never sends.
    described: list[int | str] = [401, 403, *codes, "4XX"]
    return {code: {"model": Refusal} for code in described}


class _BoundedRequest(Request):
    async def json(self) -> Any:
        """Unlike Python's parser, this one limits nesting and the length of numbers, and refuses broken Unicode."""
        try:
            return from_json((await self.body()).removeprefix(BOM_UTF8))
        except ValueError as error:
            raise HTTPException(400, f"the body is not valid JSON in UTF-8: {error}") from None


class _BoundedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def bounded(request: Request) -> Response:
            return await handle(_BoundedRequest(request.scope, request.receive))

        return bounded


def create_app(settings: Settings) -> FastAPI:
    store = Store(settings.data)
    runner, instances = Runner(store, settings.workers, settings.keep_days), rs_sat.list_instances()
    declared, detecting = declarations(settings), threading.Semaphore(_DETECTIONS)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        runner.start()
        yield
        runner.stop()

    # FastAPI's own documentation pages load scripts from elsewhere.
    app = FastAPI(title="rs_sat", version=rs_sat.__version__, lifespan=lifespan, docs_url=None, redoc_url=None)
    app.router.route_class = _BoundedRoute
    if settings.token:  # this only describes the token; Guards checks it
        app.router.dependencies.append(Depends(HTTPBearer(auto_error=False)))
    app.add_middleware(Guards, settings=settings)
    app.exception_handler(RequestValidationError)(_malformed)
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return Response((_PAGE / "index.html").read_bytes(), media_type="text/html")

    @app.post("/v1/jobs", status_code=202, responses=_refusals(400, 413, 415, 422, 429))
    def submit(job: Submission, response: Response) -> Accepted:
        """Queues a job. Once this has answered, the job survives a restart of the server."""
        try:
            if job.input not in (names := [*job.files, *job.files_base64, *instances]):
                remedy = suggestion(job.input, names)
                raise InputError(f"input: {job.input!r} is neither one of `files` nor a shipped instance; {remedy}")
            options = accepted(job.command, job.options, settings.time_limit, settings.memory_limit)
        except InputError as error:
            raise HTTPException(422, error.message[:_REFUSAL_CHARACTERS]) from None
        request = json.dumps(job.model_dump() | {"options": options, "options_as_sent": job.options})
        added = store.add(job.command, job.input, request, settings.max_queue)
        if added is None:
            message = f"the queue is at its limit of {settings.max_queue:,} jobs; try again later"
            raise HTTPException(429, message, {"Retry-After": "5"})
        runner.wake()
        response.headers["Location"] = f"/v1/jobs/{added}"
        return Accepted(id=added)

    @app.get("/v1/jobs", responses=_refusals(422))
    def list_jobs(
        limit: Annotated[int, Query(ge=1, le=_MOST_JOBS_LISTED)] = 20,
        id: Annotated[list[str] | None, Query()] = None,
        details: bool = False,
    ) -> JobList:
        """The most recent jobs, or the most recent of those whose ids are given."""
        entries = store.recent(limit, id or ([] if settings.unlisted else None))
        jobs = [ListedJob(**entry._asdict()) for entry in entries]
        for place, entry in enumerate(entries if details else ()):
            headline, options = store.details(entry.id)
            jobs[place] = DetailedJob(**entry._asdict(), headline=headline, options=options)
        return JobList(jobs=jobs, listed=not settings.unlisted, keep_days=settings.keep_days)

    @app.get("/v1/jobs/{id}", response_model=Status, responses=_refusals(404))
    def status(id: str) -> Response:
        """A job's state and, once it has ended, its result or its error."""
        record = store.get(id)
        if record is None:
            raise HTTPException(404, _NO_JOB)
        fields = {name: json.dumps(getattr(record, name)) for name in Entry._fields}
        fields["progress"] = json.dumps(runner.progress.get(id) if record.state == "running" else None)
        fields |= {name: getattr(record, name) or "null" for name in ("result", "text", "error")}  # JSON already
        fields["pictures"] = record.pictures or "[]"
        return Response(
            "{" + ", ".join(f'"{name}": {text}' for name, text in fields.items()) + "}", media_type="application/json"
        )

    @app.delete("/v1/jobs/{id}", response_model=Status, responses=_refusals(404))
    def cancel(id: str) -> Response:
        """Cancels a job that has not ended. One that has keeps its result."""
        runner.cancel(id)
        return status(id)

    @app.get("/v1/jobs/{id}/request", response_model=Submission, responses=_refusals(404))
    def submitted(id: str) -> Response:
        """The job as it was submitted, with its files. It can be submitted again."""
        stored = store.request(id)
        if stored is None:
            raise HTTPException(404, _NO_JOB)
        request = {"files_base64": {}} | json.loads(stored)
        if "options_as_sent" in request:  # A job from schema version 1 has only the options that it ran with.
            request["options"] = request.pop("options_as_sent")
        return Response(to_json(request, inf_nan_mode="strings"), media_type="application/json")

    @app.delete("/v1/jobs/{id}/record", status_code=204, responses=_refusals(404))
    def delete(id: str) -> None:
        """Stops the job if it has not ended, and deletes it for good, with its files and its result."""
        runner.cancel(id)
        if not store.delete(id):
            raise HTTPException(404, _NO_JOB)

    @app.get("/v1/commands", responses=_refusals())
    def commands() -> Declarations:
        """The commands that a job can run, their options, and the formats of an input."""
        return declared

    @app.post("/v1/detect", responses=_refusals(400, 413, 415, 422, 429))
    def detect(upload: Upload) -> Detection:
        """A file's format and text, the options that it needs, and the files that it names. Nothing is stored."""
        if not detecting.acquire(timeout=1):
            raise HTTPException(429, "the server is busy with other files; try again", {"Retry-After": "1"})
        try:
            found = detected(upload.input, upload.content(), upload.format, settings.memory_limit)
        finally:
            detecting.release()
        return Detection.model_validate(found | ({"text": None} if upload.input in upload.files else {}))

    @app.get("/v1/instances", responses=_refusals())
    def list_instances() -> dict[str, str]:
        """The name and a description of each shipped instance."""
        return instances

    @app.get("/v1/instances/{name}", response_class=PlainTextResponse, responses=_refusals(404))
    def instance(name: str) -> str:
        """The file of a shipped instance."""
        if name not in instances:
            raise HTTPException(404, "there is no shipped instance of this name")
        return files.read(shipped.paths()[name]).text

    return app


def _malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    is_json = request.headers.get("content-type", "").lower().startswith("application/json")
    if request.method == "POST" and not is_json:
        return JSONResponse({"detail": "send a JSON object, with the header `Content-Type: application/json`"}, 415)
    causes = [
        f"{'.'.join(map(str, each['loc'][1:])) or 'body'}: {each['msg'].removeprefix('Value error, ')}"
        for each in error.errors()[:5]
    ]
    return JSONResponse({"detail": "; ".join(causes)[:_REFUSAL_CHARACTERS]}, 422)
