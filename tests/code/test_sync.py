"""`sync --git`: what it takes from a repository, and from where."""

import os
import shutil
import ssl
import subprocess

import pytest
import trustme
from django.core.management import CommandError
from django_tasks_db.models import DBTaskResult

from archive import limits
from archive.git import remotes
from archive.jobs.worker import work
from archive.models import Commit, Origin, Push, SyncedRepository
from tests.checkouts import AFTER, BEFORE, FILE, LINE, MERGED, OPENED, Checkout
from tests.helpers import REPO, command, hits, load, mbox_of, page, records, text_of
from tests.servers import serving

pytestmark = pytest.mark.django_db


def subjects():
    return sorted(record["subject"] for record in records("commit"))


def refusal(address, *options):
    try:
        outcome = command("sync", "--git", address, *options)
    except CommandError as error:
        return str(error)
    assert outcome.code == 1
    return outcome.err


@pytest.fixture
def git_server(checkout, tmp_path, monkeypatch):
    """The checkout over https, as `/OWNER/NAME.git`. Its `wants_login` can be set."""
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("GIT_SSL_CAINFO", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def answer(path, query, request):
        answer.logins.append(request.headers.get("Authorization"))
        if answer.wants_login:
            return 401, {"WWW-Authenticate": 'Basic realm="git"'}, b""
        advertising = ["--advertise-refs"] if path.endswith("/info/refs") else []
        arguments = ["git", "upload-pack", "--stateless-rpc", *advertising, checkout.folder]
        body = subprocess.run(arguments, input=request.body, capture_output=True, check=True).stdout
        kind, start = ("advertisement", b"001e# service=git-upload-pack\n0000") if advertising else ("result", b"")
        return 200, {"Content-Type": f"application/x-git-upload-pack-{kind}"}, start + body

    answer.wants_login, answer.logins = False, []
    with serving(answer, tls) as answer.url:
        yield answer


def test_a_commit_comes_with_its_people_dates_paths_and_diff(checkout):
    checkout.git("mv", FILE, "src/flame.py")
    checkout.write(["Priya N <pn@people.example> <priya@people.example>"], ".mailmap")
    sha = checkout.commit("Rename it\n\nFor the flame.\n\nCloses #7", AFTER, "src/flame.py")
    assert checkout.sync().out.startswith("Read 2 commits and tags: 2 new")
    (record,) = (record for record in records("commit") if record["sha"] == sha)
    assert (record["author"], record["created"], record["threads"]) == ("Priya N", "2024-03-05T08:00:00Z", [7])
    assert (record["message"], record["paths"]) == (
        "Rename it\n\nFor the flame.\n\nCloses #7",
        [".mailmap", "src/flame.py", FILE],
    )
    file = Commit.objects.get(sha=sha).files[1]
    assert (file["old_path"], f"\n+{LINE}" in file["diff"]) == (FILE, True)
    assert hits("trim_to_length in:diff") == ["Rename it"]


def test_a_later_sync_reads_only_what_is_new_unless_the_mailmap_has_changed(checkout):
    checkout.sync()
    checkout.commit("Second", AFTER)
    checkout.push()
    assert command("sync", "--json").json["read"] == 1
    assert command("sync", "--json").json["read"] == 0
    for day, name in ((6, "Zoe Nair"), (7, "Asha Nair")):
        checkout.commit("Names", [f"{name} <priya@people.example>"], ".mailmap", day=day)
        checkout.sync()
        assert {record["author"] for record in records("commit")} == {name}
    checkout.commit("No names", [], ".mailmap", day=8)
    checkout.sync()
    assert {record["author"] for record in records("commit")} == {"Priya Nair"}


def test_work_that_was_not_pushed_stays_out(checkout):
    assert "Nothing in this checkout is known to be pushed" in refusal(checkout.folder)
    checkout.git("tag", "v1")
    checkout.push()
    checkout.commit("Not yet", AFTER)
    checkout.git("tag", "v2")
    checkout.git("switch", "-c", "draft")
    checkout.commit("Nor this", BEFORE)
    command("sync", "--git", checkout.folder, "--repo", REPO)
    assert (subjects(), [push.ref for push in Push.objects.all()]) == (["Begin"], ["v1"])


def test_a_repository_without_a_remote_gives_its_main_branch_and_its_tags(checkout):
    checkout.git("remote", "remove", "origin")
    checkout.git("switch", "-c", "stable")
    checkout.commit("Released", AFTER)
    checkout.git("tag", "-a", "v1.1", "-m", "The first fix")
    checkout.commit("A draft", BEFORE)
    assert "--repo" in refusal(checkout.folder)
    command("sync", "--git", checkout.folder, "--repo", REPO)
    assert (subjects(), Push.objects.get().note) == (["Begin", "Released"], "The first fix")


def test_a_force_push_loses_nothing(checkout, client):
    load(OPENED, MERGED)
    dropped = checkout.commit("Trim the wick (#7)", AFTER)
    checkout.sync()
    checkout.git("reset", "--hard", "HEAD~")
    checkout.commit("Another way", BEFORE[1:])
    checkout.sync()
    assert subjects() == ["Another way", "Begin", "Trim the wick (#7)"]
    assert LINE in page(client, f"/{REPO}/blob/{dropped}/{FILE}").text
    assert LINE not in page(client, f"/{REPO}/blob/main/{FILE}").text


def test_each_trouble_gets_a_clear_message_and_is_not_remembered(checkout, tmp_path, monkeypatch):
    checkout.commit("Second", AFTER)
    checkout.git("clone", "--depth=1", checkout.folder.as_uri(), str(tmp_path / "shallow"))
    checkout.git("config", "uploadpack.allowFilter", "true")
    checkout.git("clone", "--filter=blob:none", checkout.folder.as_uri(), str(tmp_path / "partial"))
    checkout.git("init", "--bare", str(tmp_path / "empty"))
    for address, message in {
        tmp_path / "shallow": "shallow clone",
        tmp_path / "partial": "partial clone",
        tmp_path / "empty": "The repository is empty",
        tmp_path / "nowhere": "no such folder",
        checkout.folder / "src": "not the top of a git repository",
        "ext::touch x": "Expected an https or ssh address",
        "git://127.0.0.1/a/b": "Expected an https or ssh address",
        "http://127.0.0.1/a/b": "Expected an https or ssh address",
        "https://ines:secret@127.0.0.1/a/b": "password or token",
    }.items():
        told = refusal(address, "--repo", REPO)
        assert (message in told, "secret" in told) == (True, False)
    monkeypatch.setenv("PATH", "")
    assert "needs the git program" in refusal(checkout.folder, "--repo", REPO)
    assert not SyncedRepository.objects.exists()


def test_it_runs_no_hook(checkout, tmp_path, monkeypatch):
    (hook := tmp_path / "reference-transaction").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    hook.chmod(0o755)
    checkout.push()
    (tmp_path / "settings").write_text(f"[core]\nhooksPath = {tmp_path}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    assert command("sync", "--git", checkout.folder, "--repo", REPO).code == 0
    assert not (tmp_path / "ran").exists()


def test_a_diff_past_the_limit_is_cut_and_keeps_its_paths(checkout, monkeypatch):
    monkeypatch.setattr(limits, "COMMIT_BYTES", 1000)
    checkout.write(["x" * 5000, *AFTER], "a.txt")
    sha = checkout.commit("Large", AFTER)
    checkout.sync()
    commit = Commit.objects.get(sha=sha)
    assert (commit.truncated, commit.paths, len(str(commit.files)) < 1000) == (True, ["a.txt", FILE], True)


def test_odd_names_and_charsets_are_read(checkout, client):
    names = {os.fsdecode(b"m\xe8che.txt"): "mèche.txt", 'a "b" c.txt': 'a "b" c.txt', "灯/芯.txt": "灯/芯.txt"}
    for name in names:
        checkout.write([""], name)
        (checkout.folder / name).write_bytes("la mèche est très courte\r\nelle fume\r\n".encode("cp1252"))
    sha = checkout.commit("Names")
    checkout.sync()
    assert Commit.objects.get(sha=sha).paths == sorted(names.values())
    for name in names.values():
        lines = page(client, f"/{REPO}/blame/main/{name}").select(".line code")
        assert [line.text for line in lines] == ["la mèche est très courte", "elle fume"]


def test_a_folder_is_held_until_there_is_a_word_on_it(checkout, client):
    checkout.push()
    assert command("sync", "--git", checkout.folder, "--json").json["held"] == [{"origin": REPO, "count": 1}]
    assert (records(), client.get(f"/{REPO}/blob/main/{FILE}").status_code) == ([], 404)
    assert checkout.sync().code == 0
    assert (subjects(), client.get(f"/{REPO}/blob/main/{FILE}").status_code) == (["Begin"], 200)


def test_a_fetch_over_https_is_evidence_and_sends_no_password(git_server, tmp_path, monkeypatch):
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login ines password secret\n")
    (tmp_path / ".gitconfig").write_text("[http]\nextraHeader = Authorization: Bearer secret\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    git_server.wants_login = True
    assert "could not read Username" in refusal(f"{git_server.url}/acme/kiln.git")
    git_server.wants_login = False
    assert command("sync", "--git", f"{git_server.url}/acme/kiln.git").code == 0
    assert (Origin.objects.get().reason, set(git_server.logins)) == ("it was fetched without a login", {None})


def test_a_fetch_over_ssh_is_no_evidence_and_only_githubs_names_are_believed(checkout, tmp_path, monkeypatch):
    (ssh := tmp_path / "ssh").write_text(f"#!/bin/sh\nexec git upload-pack {checkout.folder}\n")
    ssh.chmod(0o755)
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    assert "--repo" in refusal(f"ssh://git@127.0.0.1/{REPO}.git")
    SyncedRepository.objects.create(name="acme/kiln", address="git@127.0.0.1:acme/kiln.git")
    assert command("sync", "--json").json["held"] == [{"origin": "acme/kiln", "count": 1}]


def test_add_project_brings_the_code_and_the_worker_keeps_it_current(
    admin_client, pony, git_server, checkout, settings
):
    pony.add("2024-03-05", OPENED.replace(b"commits.lantern", b"dev.lantern").replace(b"commits@", b"dev@"))
    assert page(admin_client, "/admin/add-project/").find(id="id_with_code").has_attr("checked")
    form = {"project": "lantern", "server": pony.url, "with_code": "on", "git_server": git_server.url}
    admin_client.post("/admin/add-project/", form)
    work(until_idle=True)
    assert subjects() == ["Begin"]
    checkout.commit("Second", AFTER)
    git_server.wants_login = True
    admin_client.post("/admin/sync-now/")
    work(until_idle=True)
    assert "could not read Username" in text_of(page(admin_client, "/admin/").find(id="health"))
    git_server.wants_login = False
    DBTaskResult.objects.update(finished_at="2024-01-01T00:00Z")
    work(until_idle=True)
    assert subjects() == ["Begin", "Second"]

    synced = SyncedRepository.objects.get()
    admin_client.post(f"/admin/archive/syncedrepository/{synced.id}/delete/", {"post": "yes"})
    admin_client.post("/admin/sync-now/")
    work(until_idle=True)
    assert (SyncedRepository.objects.exists(), synced.folder.exists(), len(subjects())) == (False, False, 2)


def test_a_failed_sync_is_one_line_in_the_log_and_in_the_status(tmp_path, caplog):
    SyncedRepository.objects.create(name=REPO, address=str(tmp_path / "missing"))
    work(until_idle=True)
    assert [(record.message[:13], record.exc_info) for record in caplog.records] == [("A job failed.", None)]
    assert "never synced\n              Failed: " in command("status").out


def test_without_its_clone_the_rest_works_and_a_sync_brings_it_back(checkout, client, data_dir):
    load(OPENED, MERGED)
    checkout.commit("Trim the wick (#7)", AFTER)
    checkout.sync()
    shutil.rmtree(data_dir / "git")
    shown = text_of(page(client, f"/{REPO}/blame/main/{FILE}").main)
    assert ("Trim the wick" in shown, "no copy of this repository" in shown) == (True, True)
    assert "has no clone here" in command("status").out
    assert command("sync", "--json").json["read"] == 0
    assert LINE in page(client, f"/{REPO}/blame/main/{FILE}").text


def test_a_backup_has_the_commits_and_their_releases(checkout, install, tmp_path):
    checkout.commit("Trim the wick (#7)", AFTER)
    checkout.git("tag", "v1.0")
    checkout.push()
    first, second = install(), install()
    first.run("import_mail", "-", input=mbox_of(OPENED, MERGED))
    first.run("sync", "--git", checkout.folder)
    first.run("backup", tmp_path / "backup")
    second.run("restore", tmp_path / "backup")
    assert second.run("export").out == first.run("export").out
    assert "first released in v1.0" in second.run("why", f"{checkout.folder}/{FILE}:5").out


def test_oddly_named_tags_stop_nothing(checkout):
    for name in (os.fsdecode(b"v1.\xe9"), "v1\N{NO-BREAK SPACE}x", "v1\x85y"):
        checkout.git("tag", name)
    assert [checkout.sync().code for _ in range(2)] == [0, 0]
    assert Push.objects.count() == 3


def test_another_repository_under_the_same_name_is_refused(checkout, tmp_path):
    checkout.sync()
    other = Checkout.begun(tmp_path / "other")
    other.git("commit", "--amend", "-m", "Another beginning")
    assert "no commit in common" in other.sync().err
    assert (subjects(), command("sync").code, SyncedRepository.objects.get().address) == (
        ["Begin"],
        0,
        str(checkout.folder),
    )


def test_a_certificate_for_logging_in_is_not_used(git_server, monkeypatch):
    monkeypatch.setenv("GIT_SSL_CERT", "/a/file/that/git/would/fail/to/read")
    assert command("sync", "--git", f"{git_server.url}/acme/kiln.git").code == 0


@pytest.mark.sqlite_is_enough
def test_a_silent_server_costs_one_time_out_and_not_one_for_each_repository(github, monkeypatch):
    monkeypatch.setattr(remotes, "SECONDS_TO_ANSWER", 0.3)
    for name in ("acme/kiln", "acme/wheel"):
        github.faults[f"/{name}.git/info/refs"] = github.hang
        SyncedRepository.objects.create(name=name, address=f"{github.enterprise_url}/{name}.git")
    first, second = (problem["reason"] for problem in command("sync", "--json").json["set_aside"])
    assert ("took too long" in first, "is not asked until the next sync" in second) == (True, True)
