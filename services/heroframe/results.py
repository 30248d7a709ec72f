"""Reading results and jobs. Their JSON has snake_case names, zero values printed and keys in a fixed order."""

import json

from google.protobuf import json_format
from google.protobuf.message import Message

from heroframe.v1.result_pb2 import Image, Result
from heroframe.v1.thumbnail_service_pb2 import Job


def to_json(message: Message, indent: int | None = None) -> str:
    fields = json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    return json.dumps(fields, indent=indent, sort_keys=True)


def from_json(text: str | bytes) -> Result:
    return json_format.Parse(text, Result(), ignore_unknown_fields=True)


def files_of(result: Result) -> list[Image]:
    """Every part of a result that names a file."""
    return [image for frame in result.frames for image in frame.images]


def has_ended(job: Job) -> bool:
    return job.state not in (Job.STATE_QUEUED, Job.STATE_RUNNING)


def state_name(job: Job) -> str:
    return Job.State.Name(job.state).removeprefix("STATE_").lower()
