"""The results of training and of judging embeddings."""

import functools
import io
from collections.abc import Iterable

import pandas as pd
import pyarrow.parquet as pq
from google.protobuf.message import Message

from fairseed import _files
from fairseed._frames import Labels, frame, labelled, stack
from fairseed._result import Result
from fairseed.v1.embedding_calls_pb2 import EvaluateEmbeddingResponse, TrainEmbeddingResponse
from fairseed.v1.embedding_pb2 import Embedding


class Training(Result[TrainEmbeddingResponse]):
    """The result of train_embedding."""

    call = "train_embedding"

    @property
    def embedding(self) -> Embedding:
        """The stored embedding, for predict_links or `embedding={"stored": ...}`."""
        return self.message.embedding

    @functools.cached_property
    def vectors(self) -> pd.DataFrame:
        """Each person's id and vector."""
        file = pq.ParquetFile(io.BytesIO(self._files.read(_files.VECTORS)))
        return self._with_ids(file.read().to_pandas(), "id")

    def _sections(self) -> list[str]:
        people, dimensions = self.message.graph.node_count, self.embedding.dimensions
        return [f"{self.embedding.name} has vectors of length {dimensions} for {people:,} people."]

    def _sources(self) -> dict[str, _files.Source]:
        export = "ExportEmbedding", {"name": self.embedding.name, "format": "parquet"}
        return super()._sources() | {_files.VECTORS: export}


class EmbeddingEvaluation(Result[EvaluateEmbeddingResponse]):
    """The result of evaluate_embedding. Scores come as a table for each task that ran, by its field
    in EmbeddingScores, such as "leakage". A table begins with the `name` of the embedding."""

    call = "evaluate_embedding"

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
        if _files.TRAINING_EDGES not in self._files:
            raise ValueError("the call must be made with training_edges=True")
        return self._csv_file(_files.TRAINING_EDGES, "source", "target")

    def _sections(self) -> list[str]:
        return [
            f"{task}:\n{_without_lists(scores).round(3).to_string(index=False)}"
            for task, scores in self.scores.items()
        ]

    def _sources(self) -> dict[str, _files.Source]:
        edges = _files.artifact(self.message.training_edges)
        return super()._sources() | {_files.TRAINING_EDGES: edges}


def _without_lists(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.loc[:, [not isinstance(cell, list) for cell in scores.iloc[0]]]


def _by_task(runs: Iterable[tuple[Labels, Message]]) -> dict[str, pd.DataFrame]:
    tables: dict[str, list[pd.DataFrame]] = {}
    for labels, scores in runs:
        for field, _ in scores.ListFields():
            if field.message_type is not None:
                table = labelled(labels, frame(scores, field.name))
                tables.setdefault(field.name, []).append(table)
    return {task: stack(parts) for task, parts in tables.items()}
