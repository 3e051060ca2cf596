"""The result of each long call: the server's reply, with its lists as DataFrames."""

import functools
import io
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Generic, TypeVar

import pandas as pd
import pyarrow.parquet as pq
from google.protobuf.message import Message

from fairseed import _csv, _notebook
from fairseed._connection import Connection, request_for
from fairseed._errors import Error
from fairseed._frames import frame, frame_of
from fairseed.v1 import campaign_pb2, embedding_calls_pb2, learning_pb2
from fairseed.v1.job_pb2 import Job

M = TypeVar("M", bound=Message)
Labels = Mapping[Any, Any]  # The columns that a message's rows begin with.


class Result(Generic[M]):
    """What all results have. Files such as the report are downloaded on first use, which takes an
    open client and an admin's token.

    Attributes:
        message: The whole reply.
        job: The name of the job that gave it.
    """

    _main_table = ""  # The attribute to show where the report cannot be.

    def __init__(self, message: M, job: str, connection: Connection) -> None:
        self.message = message
        self.job = job
        self._reply: Any = message  # For the fields that several replies share.
        self._connection = connection
        self._report: str | None = None

    @property
    def warnings(self) -> list[str]:
        return list(self._reply.warnings)

    @property
    def report(self) -> str:
        """The server's report, an HTML page."""
        return self._load_report(patience=None)

    def frame(self, path: str) -> pd.DataFrame:
        """Any messages of the reply, such as "targets" or "frontier.seeds". See fairseed.frame."""
        return frame(self.message, path)

    def __repr__(self) -> str:
        lines = [f"<fairseed.{type(self).__name__} of {self.job}>"]
        if self._main_table:
            lines.append(repr(getattr(self, self._main_table)))
        return "\n".join(lines + [f"Note: {warning}" for warning in self.warnings])

    def _repr_html_(self) -> str:
        try:
            return _notebook.sandboxed(self._load_report(patience=0))
        except Error as error:
            return _notebook.preformatted(f"{self!r}\nThe report cannot be shown. {error}")

    def _load_report(self, patience: float | None) -> str:
        if self._report is None:
            request = request_for("DownloadArtifact", {"name": self._reply.report})
            self._report = self._connection.download("DownloadArtifact", request, patience).decode()
        return self._report

    def _download(self, method: str, **options: Any) -> bytes:
        return self._connection.download(method, request_for(method, options))


class _ReachResult(Result[M]):
    @property
    def inferred_groups(self) -> pd.DataFrame:
        """With `infer_groups`: how well each attribute's blanks could be inferred."""
        return self.frame("assumptions.inferred_groups")

    @property
    def inferred_values(self) -> pd.DataFrame:
        """The same for each value of those attributes."""
        values = self.frame("assumptions.inferred_groups.values")
        values = values.rename(columns={"inferred_groups_attribute": "attribute"})
        return values.filter(regex="^(?!inferred_groups_)")


class _SeedsResult(_ReachResult[M]):
    _main_table = "groups"

    @property
    def seeds(self) -> pd.DataFrame:
        """A row for each seed, in the reply's order. Ids are text."""
        return self.frame("seeds")

    @property
    def groups(self) -> pd.DataFrame:
        """Each group's reach. `judged` is false for those that steer nothing, such as audits."""
        judged = self.frame("reach.groups").assign(judged=True)
        others = self.frame("reach.other_groups").assign(judged=False)
        return _stack([judged, others])

    @functools.cached_property
    def people_reach(self) -> pd.DataFrame:
        """Each person's chance of being reached."""
        if not self._reply.people_reach:
            raise ValueError("the call must be made with people_reach=True")
        return _csv.read(self._download("DownloadArtifact", name=self._reply.people_reach), ["id"])


class Plan(_SeedsResult[campaign_pb2.FindFairSeedsResponse]):
    """The result of find_fair_seeds."""

    @property
    def comparisons(self) -> pd.DataFrame:
        """A row for greedy, and for each method of `compare_with`."""
        return self.frame("comparisons")


class Evaluation(_SeedsResult[campaign_pb2.EvaluateSeedsResponse]):
    """The result of evaluate_seeds."""


class Comparison(_ReachResult[campaign_pb2.CompareMethodsResponse]):
    """The result of compare_methods. Its tables begin with `method`, `objective` and `k`. With
    `repeats`, `curves`, `seeds` and `groups` are those of the first run."""

    _main_table = "curves"

    @property
    def curves(self) -> pd.DataFrame:
        """A row for each contender and k."""
        return _row_each((labels, curve.points[i]) for labels, curve, i in self._points())

    @property
    def seeds(self) -> pd.DataFrame:
        return self._by_point("seeds")

    @property
    def groups(self) -> pd.DataFrame:
        return self._by_point("reach.groups")

    @property
    def runs(self) -> pd.DataFrame:
        """As `curves`, with a row for each `run`. Run 0 is the first."""
        return _row_each(
            ({**labels, "run": number}, run.points[i])
            for labels, curve, i in self._points()
            for number, run in enumerate([curve, *curve.further_runs])
        )

    @property
    def spreads(self) -> pd.DataFrame:
        """The mean, deviation and range over the runs of the total, the worst group and the gap."""
        if not self.message.curves[0].spreads:
            raise ValueError("the call must be made with repeats=2 or more")
        return _row_each((labels, curve.spreads[i]) for labels, curve, i in self._points())

    def _by_point(self, path: str) -> pd.DataFrame:
        return _stack(
            [_labelled(labels, frame(curve.points[i], path)) for labels, curve, i in self._points()]
        )

    def _points(self) -> Iterator[tuple[Labels, Any, int]]:
        """For each contender and k: its labels, its curve, and its index in the curve's lists."""
        for curve in self.message.curves:
            contender = frame(curve, "contender").iloc[0].to_dict()
            for index, k in enumerate(self.message.request.k):
                yield {**contender, "k": k}, curve, index


def _row_each(labelled: Iterable[tuple[Labels, Message]]) -> pd.DataFrame:
    """A label takes the place of a field of the same name."""
    labels, messages = zip(*labelled, strict=True)
    front = pd.DataFrame(list(labels))
    return front.join(frame_of(messages).drop(columns=front.columns, errors="ignore"))


class Influence(Result[learning_pb2.LearnInfluenceResponse]):
    """The result of learn_influence."""

    _main_table = "groups"

    @property
    def groups(self) -> pd.DataFrame:
        """Each group's adoptions, and its backtest."""
        return self.frame("groups")

    @property
    def sways(self) -> pd.DataFrame:
        """How strongly each group, the `source`, sways each `target` of the same attribute."""
        groups = self.message.groups
        labels = pd.DataFrame(
            [(g.attribute, g.value, groups[sway.group].value) for g in groups for sway in g.sways],
            columns=["attribute", "source", "target"],
        )
        return labels.join(self.frame("groups.sways").filter(regex="^(?!group)"))

    @functools.cached_property
    def probabilities(self) -> pd.DataFrame:
        """The learned probability of each direction of each edge."""
        data = self._download("ExportProbabilities", name=self.message.probabilities)
        return _csv.read(data, ["source", "target"])


class Training(Result[embedding_calls_pb2.TrainEmbeddingResponse]):
    """The result of train_embedding."""

    @functools.cached_property
    def vectors(self) -> pd.DataFrame:
        """Each person's id and vector."""
        data = self._download("ExportEmbedding", name=self.message.embedding, format="parquet")
        vectors: pd.DataFrame = pq.ParquetFile(io.BytesIO(data)).read().to_pandas()
        return vectors


class EmbeddingEvaluation(Result[embedding_calls_pb2.EvaluateEmbeddingResponse]):
    """The result of evaluate_embedding. Scores come as a table for each task that ran, by its field
    in EmbeddingScores, such as "leakage". A table begins with the `name` of the embedding."""

    @property
    def embeddings(self) -> pd.DataFrame:
        """A row for `embedding`, and for each of `compare_with`."""
        return self.frame("results").filter(regex="^(name|embedding_)")

    @property
    def scores(self) -> dict[str, pd.DataFrame]:
        """The mean over the runs."""
        return _by_task(({"name": one.name}, one.mean) for one in self.message.results)

    @property
    def deviations(self) -> dict[str, pd.DataFrame]:
        """The standard deviation over the runs. It has no tables if there was one run."""
        return _by_task(({"name": one.name}, one.deviation) for one in self.message.results)

    @property
    def runs(self) -> dict[str, pd.DataFrame]:
        """The scores of each `run`. Run 0 is the first."""
        return _by_task(
            ({"name": one.name, "run": number}, scores)
            for one in self.message.results
            for number, scores in enumerate(one.runs)
        )

    @functools.cached_property
    def training_edges(self) -> pd.DataFrame:
        """The edges that the first run's link prediction leaves visible."""
        if not self.message.training_edges:
            raise ValueError("the call must be made with training_edges=True")
        data = self._download("DownloadArtifact", name=self.message.training_edges)
        return _csv.read(data, ["source", "target"])


def _by_task(labelled: Iterable[tuple[Labels, Message]]) -> dict[str, pd.DataFrame]:
    tables: dict[str, list[pd.DataFrame]] = {}
    for labels, scores in labelled:
        for field, _ in scores.ListFields():
            if field.message_type is not None:
                table = _labelled(labels, frame(scores, field.name))
                tables.setdefault(field.name, []).append(table)
    return {task: _stack(parts) for task, parts in tables.items()}


_RESULTS: dict[str, type[Result[Any]]] = {
    "find_fair_seeds": Plan,
    "evaluate_seeds": Evaluation,
    "compare_methods": Comparison,
    "learn_influence": Influence,
    "train_embedding": Training,
    "evaluate_embedding": EmbeddingEvaluation,
}


def result_of(job: Job, connection: Connection) -> Result[Any]:
    return _RESULTS[job.call](getattr(job.result, job.call), job.name, connection)


def _labelled(labels: Labels, table: pd.DataFrame) -> pd.DataFrame:
    """Puts a constant column for each label in front."""
    return pd.concat([pd.DataFrame(dict(labels), table.index), table], axis=1)


def _stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """An empty table would turn the others' columns into objects."""
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
