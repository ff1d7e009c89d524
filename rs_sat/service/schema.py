"""The bodies of requests and answers, from which the OpenAPI description is made."""

from __future__ import annotations

import ntpath
from base64 import b64decode
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from rs_sat.errors import suggestion
from rs_sat.formats.catalogue import FORMATS
from rs_sat.service.commands import SERVED
from rs_sat.service.store import State

Kind = Literal["choice", "whole", "number", "switch", "text", "list", "file"]


class _WithFiles(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    input: str = Field(max_length=255, description="The name of one of `files`, or of a shipped instance.")
    files: dict[str, str] = Field({}, description="Name to text. The job can read only the files sent with it.")
    files_base64: dict[str, str] = Field({}, description="Further files: name to the file's own bytes, in Base64.")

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


class Submission(_WithFiles):
    command: str = Field(json_schema_extra={"enum": list(SERVED)})
    options: dict[str, Any] = Field({}, description="The command's flags, without the dashes.")

    @field_validator("command")
    @classmethod
    def _known(cls, command: str) -> str:
        if command not in SERVED:
            raise ValueError(f"unknown command {command[:60]!r}; {suggestion(command, SERVED)}")
        return command


class Upload(_WithFiles):
    input: str = Field(max_length=255, description="The name of the file to examine.")
    format: str | None = Field(None, description="The format to take it for, instead of the one that is detected.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.input not in self.files and self.input not in self.files_base64:
            raise ValueError(f"the input {self.input[:60]!a} is in neither `files` nor `files_base64`")
        if self.format is not None and self.format not in FORMATS:
            raise ValueError(f"unknown format {self.format[:60]!r}; {suggestion(self.format, FORMATS)}")
        return self

    def content(self) -> bytes:
        return self.files[self.input].encode() if self.input in self.files else b64decode(self.files_base64[self.input])


class Accepted(BaseModel):
    id: str


class Failure(BaseModel):
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None


class Picture(BaseModel):
    title: str
    caption: str
    svg: str = Field(description="A whole SVG document.")


class ListedJob(BaseModel):
    id: str
    command: str
    input: str
    state: State
    created: float = Field(description="Seconds since 1970.")


class DetailedJob(ListedJob):
    headline: str | None = Field(description="The start of the first line of the answer.")
    options: dict[str, Any] = Field(description="As they were sent.")


class JobList(BaseModel):
    jobs: list[DetailedJob | ListedJob] = Field(description="The newest first.")
    listed: bool = Field(description="False if this server lists only the jobs whose ids are given.")
    keep_days: float | None = Field(description="How long a job is kept after it has ended. Null means for ever.")


class Status(ListedJob):
    progress: str | None
    result: dict[str, Any] | None = Field(description="The command's JSON, once the job is done.")
    text: str | None = Field(description="The same answer in words.")
    error: Failure | None
    pictures: list[Picture]


class Detection(BaseModel):
    format: str | None = None
    options: list[str] = Field([], description="The reading options that this format takes.")
    needs: list[str] = Field([], description="The option that the reader asks for when it is given none.")
    support: str | None = Field(None, description="The file that the input itself names as its support.")
    named_files: list[str] = Field([], description="Every file that the input names.")
    text: str | None = Field(None, description="The decoded text of a file that was sent in `files_base64`.")
    error: Failure | None = Field(None, description="Why the file could not be decoded or examined.")


class DeclaredOption(BaseModel):
    name: str
    flag: str | None = Field(description="What messages call the option.")
    label: str = Field(description="What to call its control.")
    help: str
    kind: Kind
    choices: list[str] | None
    default: Any
    required: bool
    placeholder: str
    formats: list[str] | None = Field(description="The formats that take the option. Null means all.")


class DeclaredCommand(BaseModel):
    name: str
    label: str
    summary: str
    options: list[DeclaredOption]


class DeclaredFormat(BaseModel):
    name: str
    label: str
    title: str
    suffix: str = Field(description="The usual ending of such a file's name.")
    options: list[str] = Field(description="The reading options that it takes beyond those of every format.")


class Declarations(BaseModel):
    commands: list[DeclaredCommand]
    reading: list[DeclaredOption] = Field(description="The options for reading an input, which every command takes.")
    limits: list[DeclaredOption] = Field(description="The limits and the seed, which every command takes.")
    formats: list[DeclaredFormat]
    max_body: int = Field(description="The most bytes in a request.")


class Refusal(BaseModel):
    detail: str
