"""What ./dev install leaves, which is also what the images hold."""

import os
import re
import subprocess
import tomllib

import yaml
from support import ROOT, TOWN_FILES, ServerTest


class Install(ServerTest):
    def test_the_folder_needs_neither_the_checkout_nor_its_cache(self):
        prefix = self.dir / "fairseed"
        subprocess.run([ROOT / "dev", "install", prefix], check=True)
        programs = list((prefix / "bin").glob("fairseed*"))
        self.assertEqual(len(programs), 5)
        for program in programs:
            libraries = self.call("ldd", program)
            for outside in (str(ROOT), os.environ["FAIRSEED_ENV"], "not found"):
                self.assertNotIn(outside, libraries)
        find = ["find", *TOWN_FILES, "--group=age", "-k3", "--method=fair-embedding", "--epochs=2"]
        self.assertEqual(self.call(prefix / "bin/fairseed", *find), self.call("fairseed", *find))
        protos = ["-import-path", prefix / "share/fairseed/proto"]
        protos += ["-proto", "fairseed/v1/fairseed_service.proto"]
        self.assertIn("FairSeedService", self.call("grpcurl", *protos, "list"))

    def test_every_file_names_the_same_versions(self):
        recipe = yaml.safe_load((ROOT / "tools/packaging/recipe.yaml").read_text())
        environment = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
        pins = {pin.replace(".*", "").replace("=", " ") for pin in environment}
        programs = recipe["outputs"][0]["requirements"]
        for need in programs["build"] + programs["host"]:
            if " " in need:
                self.assertIn(need.replace(".*", ""), pins)
        version = self.call("fairseed", "--version").strip()
        chart = yaml.safe_load((ROOT / "deploy/helm/fairseed/Chart.yaml").read_text())
        files = [*(ROOT / "deploy/batch").iterdir(), ROOT / "docker/compose.yaml"]
        tags = {
            tag for file in files for tag in re.findall(r"image: fairseed:(\S+)", file.read_text())
        }
        self.assertEqual(tags | {recipe["recipe"]["version"], chart["appVersion"]}, {version})

    def test_the_clients_wheel_and_conda_package_agree(self):
        recipe = yaml.safe_load((ROOT / "tools/packaging/client.yaml").read_text())
        project = tomllib.loads((ROOT / "clients/python/pyproject.toml").read_text())["project"]
        version = self.call("fairseed", "--version").strip()
        self.assertEqual({recipe["package"]["version"], project["version"]}, {version})
        conda = {re.sub(" |-core", "", need) for need in recipe["requirements"]["run"]}
        wheel = {"python" + project["requires-python"], *project["dependencies"]}
        self.assertEqual(conda - {"libparquet"}, wheel)
