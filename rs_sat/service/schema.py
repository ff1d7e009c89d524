"""The bodies of requests and answers, from which the OpenAPI description is made."""

from __future__ import annotations

import ntpath
from base64 import b64decode
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from rs_sat.errors import suggestion
from rs_sat.service.commands import SERVED
from rs_sat.service.store import State


class Submission(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    command: str = Field(json_schema_extra={"enum": list(SERVED)})
    input: str = Field(max_length=255, description="The name of one of `files`, or of a shipped instance.")
    files: dict[str, str] = Field({}, description="Name to text. The job can read only the files sent with it.")
    files_base64: dict[str, str] = Field({}, description="Further files: name to the file's own bytes, in Base64.")
    options: dict[str, Any] = Field({}, description="The command's flags, without the dashes.")

    @field_validator("command")
    @classmethod
    def _known(cls, command: str) -> str:
        if command not in SERVED:
            raise ValueError(f"unknown command {command[:60]!r}; {suggestion(command, SERVED)}")
        return command

    @field_validator("files", "files_base64")
    @classmethod
    def _plain(cls, files: dict[str, str]) -> dict[str, str]:
        for name in files:
            parts = name.replace("\\", "/").split("/")
            if {"", ".", ".."} & set(parts) or name == "-" or ntpath.splitdrive(name)[0] or not name.isprintable():
                raise ValueError(f"{name[:60]!a} is not a plain relative file name")
        return files

    @model_validator(mode="after")
    def _decodable(self) -> Self:
        for name, encoded in self.files_base64.items():
            if name in self.files:
                raise ValueError(f"{name[:60]!a} is in both `files` and `files_base64`; send it once")
            try:
                b64decode("".join(encoded.split()), validate=True)
            except ValueError:
                raise ValueError(f"{name[:60]!a} in `files_base64` is not Base64; send text in `files`") from None
        return self


class Accepted(BaseModel):
    id: str


class Failure(BaseModel):
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None


class Status(BaseModel):
    id: str
    command: str
    state: State
    created: float = Field(description="Seconds since 1970.")
    progress: str | None
    result: dict[str, Any] | None = Field(description="The command's JSON, once the job is done.")
    text: str | None = Field(description="The same answer in words.")
    error: Failure | None


class Refusal(BaseModel):
    detail: str
