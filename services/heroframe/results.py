"""Reading results and jobs. Their JSON has snake_case names, zero values printed and keys in a fixed order."""

import json
from typing import TYPE_CHECKING

from google.protobuf import json_format
from google.protobuf.message import Message

from heroframe.v1.result_pb2 import Frame, Result

if TYPE_CHECKING:  # It would load gRPC.
    from heroframe.v1.thumbnail_service_pb2 import Job

# The flags that are no fault of the picture, and yet keep a frame out unless it is asked for.
SENSITIVE = ("nudity", "gore")


def to_json(message: Message, indent: int | None = None) -> str:
    fields = json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    return json.dumps(fields, indent=indent, sort_keys=True)


def from_json(text: str | bytes) -> Result:
    return json_format.Parse(text, Result(), ignore_unknown_fields=True)


def faults_in(frame: Frame) -> list[str]:
    return [flag for flag in frame.flags if flag not in SENSITIVE]


def files_of(result: Result) -> list[str]:
    """The URI of every file that a result names."""
    images = (image.uri for frame in result.frames for image in frame.images)
    tiles = (uri for tiles in result.trickplay for uri in (tiles.uri, *tiles.sheets))
    return [uri for uri in dict.fromkeys([*images, *tiles, result.preview.uri]) if uri]


def has_ended(job: "Job") -> bool:
    return job.state not in (job.STATE_QUEUED, job.STATE_RUNNING)


def state_name(job: "Job") -> str:
    return job.State.Name(job.state).removeprefix("STATE_").lower()
