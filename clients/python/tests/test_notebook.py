"""The client in a real Jupyter kernel."""

import html.parser

import pytest
from jupyter_client.manager import start_new_kernel
from support import ENDLESS, PACKAGE, TOWN, eventually

import fairseed
from fairseed.v1.job_pb2 import Job

MARKUP = '"></iframe></pre><h6>&amp;'


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))


class Notebook:
    def __init__(self):
        self.kernel, self.channels = start_new_kernel()

    def cell(self, code):
        """What it shows, by media type or by the name of the stream."""
        shown = {}

        def record(message):
            content = message["content"]
            shown.update(content.get("data", {}))
            if message["msg_type"] == "stream":
                shown[content["name"]] = shown.get(content["name"], "") + content["text"]

        reply = self.channels.execute_interactive(code, output_hook=record, timeout=60)["content"]
        assert reply["status"] == "ok", "\n".join(reply.get("traceback", []))
        return shown


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
            patch.setenv(variable, str(tmp_path_factory.mktemp("jupyter")))
        patch.setenv("PYTHONPATH", str(PACKAGE / "src"))
        notebook = Notebook()
    try:
        notebook.cell(
            "import fairseed, pandas as pd\n"
            f"edges, nodes = map(pd.read_csv, {[f'{TOWN}/edges.csv', f'{TOWN}/nodes.csv']})\n"
            f"nodes = nodes.replace('spanish', {MARKUP!r})"
        )
        yield notebook
    finally:
        notebook.channels.stop_channels()
        notebook.kernel.shutdown_kernel(now=True)


def test_a_cell_shows_progress_and_the_report_and_text_stays_text(notebook):
    shown = notebook.cell(
        "with fairseed.local() as client:\n"
        "    town = client.upload_graph('town', edges, nodes)\n"
        "    plan = client.find_fair_seeds(town, k=2, group_attributes='language')\n"
        "plan"
    )
    assert "waiting" in shown["stderr"]
    assert shown["text/plain"] + "\n" == notebook.cell("print(plan)")["stdout"]
    [(tag, attributes)] = Page(shown["text/html"]).tags
    report = notebook.cell("print(plan.report, end='')")["stdout"]
    assert (tag, attributes["sandbox"], attributes["srcdoc"]) == ("iframe", "", report)
    assert "&lt;h6&gt;" in report
    assert "h6" not in dict(Page(report).tags)
    assert "table" in dict(Page(notebook.cell("plan.summary")["text/html"]).tags)


def test_the_stop_button_cancels_the_job(notebook, serve, tables):
    with fairseed.Client(serve("--threads=1").address) as client:
        client.upload_graph("town", tables[0])
        notebook.channels.execute(
            f"fairseed.Client({client.server!r}).find_fair_seeds('town', **{ENDLESS})",
            stop_on_error=False,
        )
        [job] = eventually(lambda: list(client.list_jobs(state="running")))
        notebook.kernel.interrupt_kernel()
        assert (
            notebook.channels.get_shell_msg(timeout=60)["content"]["ename"] == "KeyboardInterrupt"
        )
        assert client.get_job(job).state == Job.STATE_CANCELLED
