"""A method for each call of the contract."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Self, TypeVar, Unpack, cast

import pandas as pd
from google.protobuf.message import Message

from fairseed import _id_sources, _id_types, _jobs, _lists, _reviewed, _upload
from fairseed._arrow import ArrowTable
from fairseed._channel import Channel, StrPath, token_metadata
from fairseed._comparison import Comparison
from fairseed._connection import Connection, request_for
from fairseed._deadline import Deadline, Timeout
from fairseed._embedding_results import EmbeddingEvaluation, Training
from fairseed._errors import blaming
from fairseed._frames import frame
from fairseed._graphml import NetworkXGraph
from fairseed._influence import Influence
from fairseed._options import build, graph_name
from fairseed._plan import Evaluation, Plan, SeedsResult
from fairseed._result import Result
from fairseed._review import Review
from fairseed._upload import Ids, Table, Vectors
from fairseed.v1 import options as api
from fairseed.v1.embedding_pb2 import Embedding
from fairseed.v1.fairseed_service_pb2 import (
    ErasePeopleResponse,
    GetGraphRequest,
    ReadmitPeopleResponse,
    UploadEmbeddingRequest,
    UploadGraphRequest,
)
from fairseed.v1.graph_pb2 import Graph, ImportOptions
from fairseed.v1.job_pb2 import Job, JobRequest
from fairseed.v1.review_pb2 import ReviewCampaignRequest

R = TypeVar("R", bound=Result[Any])


class Client:
    """A connection to an orchestrator, or to `fairseed serve`. Threads may share one.

    A method's keyword arguments are the fields of its request in the contract, and its positional
    one is the graph, embedding or job that it is about. The fields of `constraints`, `targets`,
    `audience`, `diffusion` and `campaign` are keywords too. What the server refuses raises
    fairseed.Error, and an option that the contract lacks raises TypeError.

    Args:
        server: HOST:PORT. Beyond loopback, TLS is used.
        token: Default: the content of `token_file`, or else the variable FAIRSEED_TOKEN.
        tls_ca: Use TLS, and trust this authority. Default: those that gRPC trusts.
        tls_cert: A certificate, if the server asks for one; `tls_key` is its key.
        mesh: A service mesh encrypts the traffic, so use no TLS.
        patience: Seconds for which a call is retried while the server is away or overloaded.
            Default: 60, or 3 if the server has never answered.
        timeout: The default of each method's `timeout`, after which it raises DEADLINE_EXCEEDED:
            seconds, a timedelta or "10m". Retries and the wait for a job count. Default: none.
        progress: Whether to show progress bars. Default: on a terminal and in a notebook.
    """

    def __init__(
        self,
        server: str = "127.0.0.1:7450",
        *,
        token: str | None = None,
        token_file: StrPath | None = None,
        tls_ca: StrPath | None = None,
        tls_cert: StrPath | None = None,
        tls_key: StrPath | None = None,
        mesh: bool = False,
        patience: float | None = None,
        timeout: Timeout = None,
        progress: bool | None = None,
    ) -> None:
        metadata = token_metadata(token, token_file)
        channel = Channel(server, tls_ca, tls_cert, tls_key, mesh)
        self.server = server
        self._connection = Connection(channel, metadata, patience, timeout)
        self._progress = progress
        self._on_close: Callable[[], object] = lambda: None

    def close(self) -> None:
        """Closes the connection, and stops a server that fairseed.local started."""
        self._connection.close()
        self._on_close()

    def __repr__(self) -> str:
        return f"<fairseed.Client of {self.server}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Long calls. Each runs as a job and waits for it. A repeat with the same `request_id` joins the
    # same job. Ctrl-C and a timeout cancel the job, unless it has the caller's own `request_id`.

    def find_fair_seeds(
        self,
        graph: str | Graph | None = None,
        /,
        *,
        request_id: str | None = None,
        timeout: Timeout = None,
        **options: Unpack[api.FindFairSeedsRequest],
    ) -> Plan:
        """Chooses seeds, and reports their reach in each group beside that of greedy's seeds.

        The most common options are:
            k: How many seeds to choose.
            group_attributes: The node columns whose values are the groups to be fair to.
            budget, cost_attribute: The most to spend, and the node column with each one's cost.
            target_reach: In place of k: the fraction of every group to reach, at the least cost.
            within: Count only those who are reached in this time, such as "7d". It takes a log.
            reached: For a second wave: those who have heard. With times, they go on spreading.
            exclude, must_include: People, as ids or as a table.
            max_gap: The most by which the best group may lead the worst, as a fraction.
            compare_with, compare_seeds: Other methods, and your own seeds, to score beside it.
            previous: An earlier plan, or its seeds, to stay close to.
            time_limit: Seconds after which the best so far is returned. A `timeout` raises.
        """
        return self._run(Plan, graph, options, request_id, timeout)

    def evaluate_seeds(
        self,
        graph: str | Graph | None = None,
        /,
        *,
        request_id: str | None = None,
        timeout: Timeout = None,
        **options: Unpack[api.EvaluateSeedsRequest],
    ) -> Evaluation:
        """Reports the reach of the caller's `seeds`."""
        return self._run(Evaluation, graph, options, request_id, timeout)

    def compare_methods(
        self,
        graph: str | Graph | None = None,
        /,
        *,
        request_id: str | None = None,
        timeout: Timeout = None,
        **options: Unpack[api.CompareMethodsRequest],
    ) -> Comparison:
        """Runs `contenders` over several `k` or `budgets`, with any options of find_fair_seeds."""
        return self._run(Comparison, graph, options, request_id, timeout)

    def review_campaign(
        self,
        plan: Plan | Evaluation | Job | Graph | str | None = None,
        outcome: pd.DataFrame | ArrowTable | Iterable[object] | None = None,
        *,
        as_of: datetime.date | str | None = None,
        request_id: str | None = None,
        timeout: Timeout = None,
        **options: Unpack[api.EvaluateSeedsRequest],
    ) -> Review:
        """Says how many adopted, how many of them the seeds caused, and how that fits the forecast.

        Args:
            plan: A plan, which may be a loaded one, or a job such as "jobs/ID". It gives the seeds,
                the graph's version, the groups and the model, unless keywords give others. It
                may also be a graph, with `seeds` and the other options of evaluate_seeds.
            outcome: Who adopted: a table with `id`, and if known `time` and `referrer`.
            as_of: Until when the outcome is complete. Default: just after its latest time.
        """
        deadline = self._connection.deadline(timeout)

        def get_graph(name: str) -> Any:
            return self._connection.call("GetGraph", GetGraphRequest(name=name), deadline)

        fields: Mapping[str, Any] = {**options, "outcome": outcome, "as_of": as_of}
        if isinstance(plan, Job) or (isinstance(plan, str) and plan.startswith("jobs/")):
            fields = _with(fields, "job", plan)
        elif isinstance(plan, Graph | str | None):
            fields = _with(fields, "graph", plan)
        elif not isinstance(plan, SeedsResult):
            raise TypeError("give a plan, its job, or a graph with `seeds`, and then the outcome")
        request = build(ReviewCampaignRequest, fields)
        if isinstance(plan, SeedsResult):
            request.campaign.CopyFrom(_reviewed.campaign(plan.message, request.campaign, get_graph))
        return self._submit(Review, request, options, request_id, deadline)

    def learn_influence(
        self,
        graph: str | Graph | None = None,
        /,
        *,
        request_id: str | None = None,
        timeout: Timeout = None,
        **options: Unpack[api.LearnInfluenceRequest],
    ) -> Influence:
        """Learns from the graph's log who sways whom, and tests that on held-out items."""
        return self._run(Influence, graph, options, request_id, timeout)

    def train_embedding(
        self,
        graph: str | Graph | None = None,
        /,
        *,
        request_id: str | None = None,
        timeout: Timeout = None,
        **options: Unpack[api.TrainEmbeddingRequest],
    ) -> Training:
        """Trains an embedding and stores it."""
        return self._run(Training, graph, options, request_id, timeout)

    def evaluate_embedding(
        self,
        graph: str | Graph | None = None,
        /,
        *,
        request_id: str | None = None,
        timeout: Timeout = None,
        **options: Unpack[api.EvaluateEmbeddingRequest],
    ) -> EmbeddingEvaluation:
        """Measures what an embedding keeps of the graph, and what it gives away."""
        return self._run(EmbeddingEvaluation, graph, options, request_id, timeout)

    # Graphs.

    def upload_graph(
        self,
        name: str,
        edges: Table | NetworkXGraph | None = None,
        nodes: Table | None = None,
        events: Table | None = None,
        backtest_events: Table | None = None,
        *,
        temporary: bool = False,
        intended_call: api.JobRequest | None = None,
        timeout: Timeout = None,
        **options: Unpack[api.ImportOptions],
    ) -> Graph:
        """Stores tables as the next version of a graph, such as "town" or "graphs/town".

        A table is a DataFrame, an Arrow table, a file, or a list of files that are its parts. The
        edges may also be a NetworkX graph, or be left out if the events have referrers. The
        default `direction` is "assume-undirected", and without edges "influences".

        Where a column tells kinds of row apart, `keep_events` and `keep_edges` say which count:
        `{"event": "purchase"}`, `{"event": ["purchase", "renewal"]}` or `"all"`.

        None and NaN are blank, categories and pd.cut's intervals are labels, a time without a zone
        is in UTC, and a duration becomes seconds. An interval of months is refused, and Arrow's own
        string_view needs pyarrow 18. A struct's fields are columns such as `item.id`, and so are
        the keys of a column of dicts, if there are at most 100. Lists and maps are left out.

        A named index is a column. An unnamed one may hold a node table's ids, unless it is pandas'
        row numbers. Edges with an unnamed index of text or of several levels are refused, unless
        their columns are named as ends. A Series is a table of its index and its values, which both
        need names; a node table's index needs none, unless its ids are 0, 1, 2 and so on.

        A NetworkX graph keeps its attributes and its people without edges, and a node table may add
        attributes. In a DiGraph each source influences its target, unless `direction="follows"`.
        Parallel edges are repeated edges, and two nodes such as 7 and "7" are refused.

        Results give ids in the type that they have in these tables. For text files, which have no
        types, `id_type=int` asks for integers.
        """
        deadline = self._connection.deadline(timeout)
        header = _header(name, options, temporary=temporary, intended_call=intended_call)
        tables = dict(edges=edges, nodes=nodes, events=events, backtest_events=backtest_events)
        return _upload.upload_graph(self._connection, header, tables, deadline, self._progress)

    def append_graph(
        self,
        name: str | Graph,
        *,
        edges: Table | NetworkXGraph | None = None,
        nodes: Table | None = None,
        events: Table | None = None,
        intended_call: api.JobRequest | None = None,
        timeout: Timeout = None,
        **options: Unpack[api.ImportOptions],
    ) -> Graph:
        """Adds edges, people or events to a graph's current version, and returns the new version.

        Rows that the graph has already change nothing, so a repeat is safe. The tables are as in
        upload_graph, and each option that is not given is as in the graph's last upload.
        """
        deadline = self._connection.deadline(timeout)
        header = _header(name, options, intended_call=intended_call)
        tables = dict(edges=edges, nodes=nodes, events=events)
        return _upload.append_graph(self._connection, header, tables, deadline, self._progress)

    def import_graph(
        self,
        name: str | Graph,
        edges: StrPath | None = None,
        nodes: StrPath | None = None,
        events: StrPath | None = None,
        backtest_events: StrPath | None = None,
        *,
        append: bool = False,
        timeout: Timeout = None,
        **options: Unpack[api.ImportOptions],
    ) -> Graph:
        """Uploads or appends what the server itself reads: absolute paths or s3://BUCKET/KEY."""
        header = _header(name, options)
        _id_types.check(header.options.id_type)
        if not append:
            header.options.direction = header.options.direction or _upload.DEFAULT_DIRECTION
        tables = dict(edges=edges, nodes=nodes, events=events, backtest_events=backtest_events)
        fields = {"name": header.name, "options": header.options, "append": append, **tables}
        return cast(Graph, self._call("ImportGraph", timeout, **fields))

    def get_graph(self, name: str | Graph, /, *, timeout: Timeout = None) -> Graph:
        """Describes a graph's current version, or the one in a name such as "town@2"."""
        return cast(Graph, self._call("GetGraph", timeout, name=graph_name(name, pinned=False)))

    def list_graphs(
        self, *, timeout: Timeout = None, **options: Unpack[api.ListGraphsRequest]
    ) -> Iterator[Graph]:
        """The current version of each graph, by name. Pages are fetched as they are needed."""
        return self._pages("ListGraphs", timeout, "graphs", options)

    def delete_graph(
        self,
        name: str | Graph,
        /,
        *,
        timeout: Timeout = None,
        **options: Unpack[api.DeleteGraphRequest],
    ) -> None:
        """Erases every version of a graph, or the old one in a name such as "town@2"."""
        self._call("DeleteGraph", timeout, name=graph_name(name, pinned=False), **options)

    def erase_people(
        self,
        name: str | Graph,
        /,
        *,
        timeout: Timeout = None,
        **options: Unpack[api.ErasePeopleRequest],
    ) -> ErasePeopleResponse:
        """Removes the people with the given `ids` from a graph, and from its later uploads."""
        reply = self._call("ErasePeople", timeout, name=graph_name(name, pinned=False), **options)
        return cast(ErasePeopleResponse, reply)

    def readmit_people(
        self,
        name: str | Graph,
        /,
        *,
        timeout: Timeout = None,
        **options: Unpack[api.ReadmitPeopleRequest],
    ) -> ReadmitPeopleResponse:
        """Lets erased people into later uploads again: those with the given `ids`, or `all`."""
        reply = self._call("ReadmitPeople", timeout, name=graph_name(name, pinned=False), **options)
        return cast(ReadmitPeopleResponse, reply)

    def upload_embedding(
        self,
        graph: str | Graph,
        /,
        vectors: Vectors,
        ids: Ids | None = None,
        *,
        encoding: str | None = None,
        timeout: Timeout = None,
    ) -> Embedding:
        """Stores another tool's vectors for a graph, to use as `embedding={"stored": ...}`.

        `vectors` is a DataFrame, an Arrow table or a file, with an id and numbers in each row. It
        may also be a NumPy matrix or a .npy file; `ids`, a list or a file, then names its rows.
        """
        deadline = self._connection.deadline(timeout)
        header = build(UploadEmbeddingRequest.Header, {"graph": graph, "encoding": encoding})
        return _upload.upload_embedding(
            self._connection, header, vectors, ids, deadline, self._progress
        )

    # What results leave on the server.

    def download_artifact(self, name: str, /, *, timeout: Timeout = None) -> bytes:
        """A reply's report, or another file that it names."""
        return self._download("DownloadArtifact", timeout, name=name)

    def export_probabilities(self, name: str, /, *, timeout: Timeout = None) -> bytes:
        """Learned probabilities, as CSV."""
        return self._download("ExportProbabilities", timeout, name=name)

    def export_embedding(
        self,
        name: str | Embedding,
        /,
        *,
        timeout: Timeout = None,
        **options: Unpack[api.ExportEmbeddingRequest],
    ) -> bytes:
        """A stored embedding, as a file of the given `format`."""
        return self._download("ExportEmbedding", timeout, name=name, **options)

    def predict_links(
        self,
        embedding: str | Embedding,
        /,
        *,
        timeout: Timeout = None,
        **options: Unpack[api.PredictLinksRequest],
    ) -> pd.DataFrame:
        """The likeliest missing links of the people with the given `ids`, in the type of those."""
        with blaming("ids"):
            ids = [] if options.get("ids") is None else list(_lists.people(options["ids"]))
        options["ids"] = ids
        reply = self._call("PredictLinks", timeout, embedding=embedding, **options)
        return frame(reply, "links", id_type=_id_types.of_values(ids))

    # Jobs.

    def submit_job(
        self,
        *,
        request_id: str | None = None,
        timeout: Timeout = None,
        **request: Unpack[api.JobRequest],
    ) -> Job:
        """Queues a long call, such as `find_fair_seeds={"graph": "town", "k": 12}`."""
        submit = _jobs.submission(request, request_id)
        return cast(
            Job, self._connection.call("SubmitJob", submit, self._connection.deadline(timeout))
        )

    def watch_job(self, job: str | Job, /, *, timeout: Timeout = None) -> Result[Any]:
        """Waits for a job, and returns its result or raises its error.

        Ctrl-C and a timeout leave the job running.
        """
        return _jobs.watch(
            self._connection, job, self._connection.deadline(timeout), self._progress
        )

    def get_job(self, job: str | Job, /, *, timeout: Timeout = None) -> Job:
        """Describes a job, with its result if there is one."""
        return cast(Job, self._call("GetJob", timeout, name=job))

    def list_jobs(
        self, *, timeout: Timeout = None, **options: Unpack[api.ListJobsRequest]
    ) -> Iterator[Job]:
        """Jobs from the newest, without their results. Pages are fetched as they are needed."""
        return self._pages("ListJobs", timeout, "jobs", options)

    def cancel_job(self, job: str | Job, /, *, timeout: Timeout = None) -> Job:
        """Stops a job, and returns it in its final state."""
        return cast(Job, self._call("CancelJob", timeout, name=job))

    def delete_job(self, job: str | Job, /, *, timeout: Timeout = None) -> None:
        """Removes a job, running or not."""
        self._call("DeleteJob", timeout, name=job)

    def _run(
        self,
        kind: type[R],
        graph: str | Graph | None,
        options: Mapping[str, Any],
        request_id: str | None,
        timeout: Timeout,
    ) -> R:
        deadline = self._connection.deadline(timeout)
        request = build(type(getattr(JobRequest(), kind.call)), _with(options, "graph", graph))
        return self._submit(kind, request, options, request_id, deadline)

    def _submit(
        self,
        kind: type[R],
        request: Message,
        options: Mapping[str, Any],
        request_id: str | None,
        deadline: Deadline,
    ) -> R:
        id_type = _id_sources.of_inline_graph(options.get("inline_graph"))
        result: R = _jobs.run(
            self._connection, {kind.call: request}, request_id, deadline, self._progress, id_type
        )
        return result

    def _call(self, method: str, timeout: Timeout, /, **options: Any) -> Any:
        request = request_for(method, options)
        return self._connection.call(method, request, self._connection.deadline(timeout))

    def _download(self, method: str, timeout: Timeout, /, **options: Any) -> bytes:
        request = request_for(method, options)
        return self._connection.download(method, request, self._connection.deadline(timeout))

    def _pages(
        self, method: str, timeout: Timeout, field: str, options: Mapping[str, Any]
    ) -> Iterator[Any]:
        """The timeout is for each page, since the caller may take any time between two."""
        while True:
            page = self._call(method, timeout, **options)
            yield from getattr(page, field)
            if not page.next_page_token:
                return
            options = {**options, "page_token": page.next_page_token}


def _with(options: Mapping[str, Any], name: str, positional: object) -> Mapping[str, Any]:
    if positional is None:
        return options
    if name in options:
        raise TypeError(f"the {name} is given twice")
    return {name: positional, **options}


def _header(
    graph: str | Graph, options: Mapping[str, Any], **fields: object
) -> UploadGraphRequest.Header:
    fields |= {"name": graph_name(graph, pinned=False), "options": build(ImportOptions, options)}
    return build(UploadGraphRequest.Header, fields)
