"""The manual, the migrations and the compose file keep up with the code."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
import time

import pytest
from django.core.management import call_command, get_commands, load_command_class

from archive.demo import checkout, story
from archive.management import cli
from archive.management.base import ArchiveCommand
from search.filters import FILTERS
from tests.helpers import DEV, ROOT, command, human, mbox_of, needs, wait_until
from tests.release import surface
from tests.servers import PonyMail, serving


def manual(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", [name for name, app in get_commands().items() if app == "archive"])
def test_every_command_and_option_is_documented(name):
    assert name in cli.HELP
    assert f"`{name}" in manual("commands.md")
    if isinstance(found := load_command_class("archive", name), ArchiveCommand):
        options = set(re.findall(r"--[a-z-]+", found.create_parser("", name).format_usage()))
        assert [option for option in options if option not in manual("commands.md")] == []


def test_every_setting_is_documented():
    names = surface.settings()
    assert len(names) > 10
    assert [name for name in names if f"`{name}`" not in manual("settings.md")] == []


def test_every_link_in_the_manual_leads_to_a_page_and_a_heading():
    def anchors(path):
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "benchmarks" / "README.md"]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, name, anchor))
    assert broken == []


def test_every_filter_is_in_the_search_help(db, client):
    assert [name for name in FILTERS if f"<code>{name}:" not in client.get("/help/search").text] == []


def test_the_python_examples_run(tmp_path):
    (tmp_path / "demo.mbox").write_bytes(mbox_of(*story.originals()))
    outputs = []
    for example in re.findall(r"```python\n(.*?)```", manual("python.md"), re.DOTALL):
        (tmp_path / "example.py").write_text(example)
        arguments = [sys.executable, "example.py", "archive-data", "demo.mbox"]
        environment = os.environ | {"DATABASE_URL": ""}
        outputs.append(subprocess.check_output(arguments, cwd=tmp_path, env=environment, text=True))
    assert re.search(
        r"new, 0 set aside\n.*412 .*Add jitter.*/apache/lantern/issues/408\n\d+ commits", outputs[0], re.DOTALL
    )
    assert "apache/lantern 412 priya-n\n" in outputs[1]


def test_the_readme_has_the_demos_own_answer_to_why(demo_with_code, tmp_path, monkeypatch, settings):
    settings.ARCHIVE_BASE_URL = "http://127.0.0.1:8000"
    monkeypatch.chdir(tmp_path)
    example = re.search(r"\$ gitbox-archive why (\S+) .*?\n(.*?)\n\n#", manual("../README.md"), re.DOTALL)
    assert example[1] == checkout.PLACE
    assert command("why", checkout.PLACE).out.startswith(textwrap.dedent(example[2]))


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


def compose(**environment):
    program = needs(shutil.which("docker-compose"), "the docker-compose program")
    command = [program, "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(
        command, cwd=ROOT, env={"PATH": os.environ["PATH"], **environment}, capture_output=True, text=True
    )


def test_compose_has_no_default_password():
    assert "POSTGRES_PASSWORD" in compose().stderr


@pytest.mark.sqlite_is_enough
def test_the_compose_services_commands_work_on_postgresql(install, new_postgres):
    services = json.loads(compose(POSTGRES_PASSWORD="x", ARCHIVE_LISTS=DEV).stdout)["services"]
    assert services["web"]["command"][:2] == ["serve", "--bind"]
    pony, url = PonyMail(DEV), new_postgres()
    pony.add("2024-01-05", human("2024-01-05", "Timer", "Text"))
    archive = install(**services["worker"]["environment"] | {"DATABASE_URL": url})
    with (
        serving(pony) as server,
        archive.served() as site,
        archive.start(*services["worker"]["command"], "--base-url", server) as timer,
    ):
        try:
            wait_until(lambda: time.sleep(0.3) or site.get("/api/search?q=timer").json().get("total") == 1)
            assert timer.poll() is None
        finally:
            timer.terminate()
        probe = [part.replace("8000", str(site.base_url.port)) for part in services["web"]["healthcheck"]["test"][1:]]
        assert subprocess.run([archive.program[0], *probe[1:]]).returncode == 0
