"""Makes the result of the right class, from a finished job or from a saved file."""

import os
from typing import Any

from fairseed import _archive
from fairseed._channel import StrPath
from fairseed._comparison import Comparison
from fairseed._connection import Connection
from fairseed._deadline import Deadline
from fairseed._embedding_results import EmbeddingEvaluation, Training
from fairseed._errors import blaming
from fairseed._influence import Influence
from fairseed._plan import Evaluation, Plan
from fairseed._result import Result
from fairseed._review import Review
from fairseed.v1.job_pb2 import Job

_CLASSES: list[type[Result[Any]]] = [
    Plan,
    Evaluation,
    Comparison,
    Review,
    Influence,
    Training,
    EmbeddingEvaluation,
]
_BY_CALL = {kind.call: kind for kind in _CLASSES}


def result_of(
    job: Job, connection: Connection, deadline: Deadline, inline_id_type: str
) -> Result[Any]:
    """It has its report already, so that closing the client does not lose that."""
    reply = getattr(job.result, job.call)
    id_type = reply.graph.import_options.id_type or inline_id_type
    contents = _archive.Contents(job.call, job.name, id_type, reply, {})
    result = _BY_CALL[job.call](contents, connection)
    result._files.fetch_report(deadline)
    return result


def load(path: StrPath) -> Any:
    """The result that `save` wrote, such as a Plan. It needs no server, and runs no code."""
    with open(path, "rb") as file, blaming(os.fspath(path)):
        contents = _archive.read(file)
    return _BY_CALL[contents.call](contents, None)
