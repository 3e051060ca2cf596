"""A real Prometheus on the real services, with the shipped dashboards and alerts."""

import json
import os
import shutil
import subprocess
import urllib.parse
from pathlib import Path

import jsonschema
import yaml
from support import PATH, ROOT, TOWN_FILES, ServerTest, eventually, fetch, free_port, swap

DASHBOARDS = [json.loads(f.read_text()) for f in (ROOT / "deploy/grafana/dashboards").iterdir()]
RULES = ROOT / "deploy/prometheus"


def grafana_schema():
    """Made from Grafana's own types on first use, and kept beside the tests' other tools."""
    folder = Path(os.environ["FAIRSEED_TOOLS"]).parent / "grafana-12.1.0"
    schema = folder / "dashboard.json"
    if not schema.exists():
        folder.mkdir(exist_ok=True)
        types = "node_modules/@grafana/schema/dist/types/raw/dashboard/x/dashboard_types.gen.d.ts"
        script = f"""
            npm install --prefix . --silent --ignore-scripts --no-audit --no-fund \\
              @grafana/schema@12.1.0 ts-json-schema-generator@2.4.0
            npx ts-json-schema-generator --path {types} --type Dashboard --no-type-check >draft
            mv draft {schema.name}"""
        subprocess.run(
            ["sh", "-ec", script], cwd=folder, env=os.environ | {"PATH": PATH}, check=True
        )
    return json.loads(schema.read_text())


class Monitoring(ServerTest):
    def test_dashboards_pass_grafana_s_schema(self):
        schema = grafana_schema()
        for dashboard in DASHBOARDS:
            jsonschema.validate(dashboard, schema)
        with self.assertRaises(jsonschema.ValidationError):
            jsonschema.validate(DASHBOARDS[0] | {"graphTooltip": "shared"}, schema)

    def test_alerts_fire_when_they_should(self):
        self.need("promtool")
        self.call("promtool", "check", "config", RULES / "prometheus.yml")
        self.assertIn("SUCCESS", self.call("promtool", "test", "rules", RULES / "alerts_test.yml"))

    def start_prometheus(self, services):
        """Returns a function that runs a query."""
        config = yaml.safe_load((RULES / "prometheus.yml").read_text())
        config["global"]["scrape_interval"] = "500ms"
        for job in config["scrape_configs"]:
            (name,) = job.pop("dns_sd_configs")[0]["names"]
            job["static_configs"] = [{"targets": [services[name]["metrics"]]}]
        (self.dir / "prometheus.yml").write_text(yaml.dump(config))
        shutil.copy(RULES / "alerts.yml", self.dir)
        address = f"127.0.0.1:{free_port()}"
        files = ["--config.file=prometheus.yml", "--storage.tsdb.path=series"]
        self.start("prometheus", *files, f"--web.listen-address={address}")

        def query(expression):
            reply = fetch(f"http://{address}/api/v1/query?query={urllib.parse.quote(expression)}")
            results = json.loads(reply)["data"]["result"] if reply else []
            return [result for result in results if result["value"][1] != "NaN"]

        eventually(lambda: len(query("up == 1")) == 4)
        return query

    def test_every_panel_has_data_and_a_run_s_series_end(self):
        self.need("prometheus", "promtool")
        listen = ["--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"]
        services = {
            name: self.start(f"fairseed-{name}", *listen, flag).listening()
            for name, flag in {
                "trainer": "--metrics-linger=1",
                "selector": "--calls=1",  # So that steps are retried.
                "simulator": "--threads=1",
            }.items()
        }
        targets = [f"--{name}={line['address']}" for name, line in services.items()]
        services["orchestrator"] = self.start(
            "fairseed-orchestrator", *listen, *targets
        ).listening()
        query = self.start_prometheus(services)
        # An alert on an increase would miss the first failure of a series that did not yet exist.
        self.assertTrue(query('fairseed_training_runs_total{outcome="diverged"} == 0'))
        self.assertTrue(query('fairseed_rpc_calls_total{code="INTERNAL"} == 0'))

        server = ["--server", services["orchestrator"]["address"]]
        town = [*server, "--graph", "town", "--group", "language"]
        self.call("fairseed", "graphs", "upload", "town", *TOWN_FILES, *server)
        endless = ["--pretrain-epochs=2", "--critic-epochs=2", "--epochs=1000000", "--detach"]
        job = self.call("fairseed", "embed", *town, *endless).strip()
        run = job.removeprefix("jobs/")
        log = ["--events", ROOT / "examples/town/events.csv"]
        self.call("fairseed", "graphs", "upload", "logged", *TOWN_FILES, *log, *server)
        variables = {"$run": ".+", "$__rate_interval": "1m"}
        empty = [
            swap(target["expr"], variables)
            for dashboard in DASHBOARDS
            for panel in dashboard["panels"]
            for target in panel["targets"]
            if "gpu" not in target["expr"]
        ]
        seeds = iter(range(1000))

        def all_have_data():
            self.call("fairseed", "find", *town, "-k", "4", "--random-seed", next(seeds))
            self.call("fairseed", "learn", *server, "--graph=logged", "--random-seed", next(seeds))
            self.call("fairseed", "graphs", "get", "absent", *server, status=2)
            empty[:] = [expression for expression in empty if not query(expression)]
            return not empty

        eventually(all_have_data, lambda: empty)
        for line in services.values():
            metrics = fetch(f"http://{line['metrics']}/metrics")
            self.assertNotRegex(metrics, r"spanish|ada\.ash")
            own = [row for row in metrics.splitlines() if "exposer_" not in row]
            self.call("promtool", "check", "metrics", stdin="\n".join(own) + "\n")
        self.call("fairseed", "jobs", "cancel", job, *server)
        eventually(lambda: not query(f'{{run="{run}"}}'))

    def start_pushgateway(self, address, *more):
        flags = [f"--web.listen-address={address}", "--persistence.file=", *more]
        self.start("prometheus-pushgateway", *flags).await_log("TLS is ")

    def test_a_batch_run_pushes_its_last_figures(self):
        self.need("prometheus-pushgateway")
        address = f"127.0.0.1:{free_port()}"
        embed = ["fairseed", "embed", *TOWN_FILES, "--group=age", "--epochs=2"]
        embed += ["--pretrain-epochs=2", f"--push-metrics=http://{address}", "--push-as=nightly"]
        self.call(*embed)  # A gateway that is away does not fail the run.
        self.start_pushgateway(address)
        self.call(*embed)
        leakage = r'fairseed_training_leakage_auc\{attribute="age",instance="nightly"'
        self.assertRegex(fetch(f"http://{address}/metrics"), leakage)

        push = [f"--push-metrics=http://{address}", "--push-as=nightly"]
        self.call("fairseed", "find", *TOWN_FILES, "-k2", *push)
        metrics = fetch(f"http://{address}/metrics")
        self.assertIn("fairseed_simulated_samples_total", metrics)
        self.assertNotRegex(metrics, leakage)

    def test_a_batch_run_pushes_to_a_gateway_behind_a_private_authority(self):
        self.need("prometheus-pushgateway")
        self.prepare()
        files = {"cert_file": "secrets/public/tls.crt", "key_file": "secrets/public/tls.key"}
        (self.dir / "web.yml").write_text(yaml.dump({"tls_server_config": files}))
        address, authority = f"127.0.0.1:{free_port()}", "secrets/public/ca.crt"
        self.start_pushgateway(address, "--web.config.file=web.yml")
        find = ["fairseed", "find", *TOWN_FILES, "-k2", f"--push-metrics=https://{address}"]
        for env, trusts in (({}, False), ({"SSL_CERT_FILE": authority}, True)):
            self.call(*find, env=env)
            metrics = self.call("curl", "-sS", "--cacert", authority, f"https://{address}/metrics")
            self.assertEqual("fairseed_simulated_samples_total" in metrics, trusts)
