"""The workflows that `init` writes, run by bash against a local repository and vendors on loopback."""

import base64
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
from itertools import cycle
from pathlib import Path

import pytest

from tests.support import world
from tests.support.github import CI_WORKFLOW, DAY, WORKFLOW, holds, hosted
from tests.support.needs import lacking
from tests.support.server import Response

pytestmark = pytest.mark.heavy  # Each step of a workflow starts a new Python.

TOOLS = Path(__file__).parents[2] / ".tools/actionlint/bin"


def answers_on_site(done):
    results = json.loads((done.folder / "_site/summary.json").read_text())["results"]
    return {each["answers"] for each in results if (each["metric"], each["slice"]) == ("accuracy", "all")}


@pytest.fixture
def github(user, tavily):
    with hosted(user) as github:
        yield github


ONE_PROVIDER = "questions.csv --providers 'tavily_basic' --retries 0"


def test_init_says_what_to_set_and_overwrites_nothing(user):
    user.write("questions.csv", "mine")
    printed = user("init accuracy --pages").out
    assert "ASKBENCH_SOURCE" in printed and "Secrets" in printed and user.read("questions.csv") == "mine"
    user.write(WORKFLOW, "edited")
    assert "already there" in user("init accuracy --pages", code=2).err and user.read(WORKFLOW) == "edited"
    assert "Add --pages" in user("init quality --shards 2 --ci", code=2).err
    assert "--pages or --ci" in user("init quality --anonymise", code=2).err
    assert "fork" in user("init accuracy --ci").out and user.read(WORKFLOW) == "edited"
    assert "already there" in user("init accuracy --ci", code=2).err


@pytest.mark.parametrize("options", ["quality", "visibility --anonymise --shards 3"])
def test_actionlint_finds_nothing_in_a_generated_workflow(user, options):
    path = f"{os.environ['PATH']}{os.pathsep}{TOOLS}"
    if not (actionlint := shutil.which("actionlint", path=path)):
        lacking("actionlint")
    user(f"init {options} --pages --ci")
    subprocess.run([actionlint, WORKFLOW, CI_WORKFLOW], cwd=user.home, env={**os.environ, "PATH": path}, check=True)


def test_a_failed_run_is_kept_and_published_and_the_next_resumes_it(github, tavily):
    github.create("accuracy", ARGUMENTS=ONE_PROVIDER)
    tavily.reply = world.right_on({0}, otherwise=lambda seen: Response({}, 500))
    github.before["Keep the run folder"] = github.push  # And someone else pushes first.
    first = github.job()
    assert first.failed == ["Run"], first.log
    assert {"cache/save", "deploy-pages"} <= set(first.actions) and github.kept() == [DAY]
    assert f"pip install --quiet askbench @ {github.source}" in first.log

    tavily.reply = world.right
    second = github.job()
    assert not second.failed, second.log
    assert len(tavily.seen) == 4 + 3 and answers_on_site(second) == {4}


def test_a_run_that_is_out_of_time_is_stopped_and_kept(github, tavily):
    github.create("accuracy", ARGUMENTS=ONE_PROVIDER)
    # The time is up once the vendor is reached, however slow this machine is: `timeout` takes SIGALRM for that.
    started = github.user.home / "timeout.pid"
    github.user.write("bin/timeout", f'#!/bin/sh\necho $$ >"{started}"\nexec {shutil.which("timeout")} "$@"\n')
    (github.user.home / "bin/timeout").chmod(0o755)

    def too_slow(seen):
        os.kill(int(started.read_text()), signal.SIGALRM)
        return tavily.stall()

    tavily.reply = world.right_on({0, 1, 2}, otherwise=too_slow)
    done = github.job()
    assert done.failed == ["Run"] and "Interrupted" in done.log, done.log
    assert {"cache/save", "deploy-pages"} <= set(done.actions) and github.kept() == [DAY]


def test_an_anonymised_run_leaves_no_name_in_a_public_repository(github):
    github.create("accuracy --anonymise-providers", ARGUMENTS=ONE_PROVIDER)
    done = github.job()
    assert not done.failed and "deploy-pages" in done.actions, done.log
    assert "cache/save" not in done.actions and not github.kept()
    assert "tavily" not in (done.log + (done.folder / "_site/index.html").read_text(encoding="utf-8")).lower()


@pytest.mark.parametrize("private", [False, True])
def test_a_protected_set_is_kept_only_in_a_private_repository(github, private):
    def sealed(text):
        key = cycle(hashlib.sha256(b"bird").digest())
        return base64.b64encode(bytes(byte ^ next(key) for byte in text.encode())).decode()

    github.user.write("mine/copy.csv", f"problem,answer,canary\n{sealed(world.question(1))},{sealed('K1')},bird\n")
    github.create("accuracy", ARGUMENTS="browsecomp=copy.csv --providers tavily_basic")
    github.private = private
    done = github.job()
    assert not done.failed and "town" not in done.log, done.log
    assert bool(github.kept()) == ("cache/save" in done.actions) == private


def test_shards_meet_in_the_repository_which_must_be_private_to_hide_names(github, tavily):
    github.user.towns(12, "mine/questions.csv")
    github.create("accuracy --shards 2 --anonymise", ARGUMENTS=ONE_PROVIDER)
    period = {"needs.period.outputs.period": github.job("period").known["steps.period.outputs.period"]}
    assert github.job(values={**period, "matrix.shard": "1"}).failed == ["Plan"] and not tavily.seen

    github.private = True
    for shard in github.workflow["jobs"]["measure"]["strategy"]["matrix"]["shard"]:
        done = github.job(values={**period, "matrix.shard": str(shard)})
        assert not done.failed, done.log
    assert github.kept() == [f"{DAY}-1-of-2", f"{DAY}-2-of-2"]
    assert answers_on_site(github.job("publish")) == {12} and len(tavily.seen) == 12


def test_what_cannot_work_is_refused_before_anything_is_spent(github, tavily):
    github.create("accuracy", ARGUMENTS=f"{ONE_PROVIDER} --reader-budget 90000000")
    too_large = github.job()
    assert too_large.failed == ["Plan"] and "100 MB" in too_large.log
    assert github.job(values={"inputs.period": "../today"}).failed == ["Choose the period"]
    github.workflow["env"]["ARGUMENTS"] = f"{ONE_PROVIDER} --anonymize"
    assert "from ARGUMENTS to HIDE" in github.job().log and not github.kept()
    github.source = ""
    assert "ASKBENCH_SOURCE" in github.job().log
    assert not tavily.seen and "deploy-pages" not in too_large.actions


def test_no_workflow_uses_an_action_that_runs_on_node_20(user):
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "setup-micromamba": 3, "cache/restore": 5, "cache/save": 5}
    first_on_node_24 |= {"upload-artifact": 6, "upload-pages-artifact": 5, "deploy-pages": 5}
    user("init quality --pages --shards 2 --ci")
    ours = (Path(__file__).parents[2] / ".github/workflows").iterdir()
    texts = [user.read(WORKFLOW), user.read(CI_WORKFLOW), *(path.read_text(encoding="utf-8") for path in ours)]
    used = re.findall(r"uses: [\w-]+/(\S+)@v(\d+)", "".join(texts))
    assert {name for name, _ in used} == first_on_node_24.keys()
    assert [(name, major) for name, major in used if int(major) < first_on_node_24[name]] == []


def slack(github, reply=b"ok", status=200):
    server = github.user.serve(lambda seen: Response(reply, status))
    github.user.env["SLACK_WEBHOOK_URL"] = f"{server.url}/services/T0/hush\n"
    return server


def test_slack_hears_of_a_failed_step_and_not_of_a_quiet_week(github):
    github.create("accuracy", ARGUMENTS=ONE_PROVIDER)
    hook = slack(github)
    assert not github.job().failed and not hook.seen
    github.source = ""
    assert github.job().failed == ["Install"]
    [post] = hook.seen
    assert post.path == "/services/T0/hush" and post.body["text"] == "A step of the askbench workflow failed."
    assert "<https://code.example/me/mine/actions/runs/7|" in post.body["blocks"][-1]["text"]["text"]


def test_a_failed_shard_is_posted_and_a_refused_post_stops_nothing_and_shows_no_address(github):
    github.create("accuracy --shards 2", ARGUMENTS=ONE_PROVIDER)
    hook, period = slack(github, b"no_service", 404), {"needs.period.outputs.period": DAY}
    github.job(values={**period, "matrix.shard": "1"})
    done = github.job("publish", {**period, "needs.measure.result": "failure"})
    assert not done.failed and "deploy-pages" in done.actions and len(hook.seen) == 1
    assert "Slack did not take" in done.log and "hush" not in done.log and "127.0.0.1" not in done.log


def test_slack_hears_which_provider_failed_under_its_stand_in(github, tavily):
    github.create("accuracy --anonymise-providers", ARGUMENTS=f"{ONE_PROVIDER} --fresh")
    github.private, hook = True, slack(github)
    github.job()
    tavily.reply = lambda seen: Response({}, 503)
    github.job(values={"inputs.period": "2030-01-14"})
    [post] = hook.seen
    assert "Provider A" in post.body["text"] and "2030-01-14" in post.body["text"]
    assert "tavily" not in json.dumps(post.body).lower()


def comments_on(github, earlier):
    """Plays GitHub's API for the comments of pull request 5."""
    comments = [{"id": at, "user": {"type": "User"}, "body": "<!-- askbench --> quoted"} for at in range(earlier)]

    def reply(seen):
        assert seen.headers["authorization"] == "Bearer token"
        if seen.method == "PATCH":
            comments[int(seen.path.removeprefix("/repos/me/mine/issues/comments/"))] |= seen.body
            return {}
        assert seen.path == "/repos/me/mine/issues/5/comments"
        if seen.method == "POST":
            comments.append({"id": len(comments), "user": {"type": "Bot"}, **seen.body})
            return {}
        return Response(comments[(int(seen.query["page"]) - 1) * 100 :][:100])

    github.env["GITHUB_API_URL"] = github.user.serve(reply).url
    return comments


PULL_REQUEST = {"github.token": "token", "github.event.pull_request.number": "5"}


def test_a_pull_request_is_gated_on_the_stored_run_and_has_one_comment(github, tavily):
    github.user.towns(8, "mine/questions.csv")
    github.create("accuracy", CI_WORKFLOW, ARGUMENTS=ONE_PROVIDER, ASKBENCH_CACHE_DIR=str(github.user.home / "kept"))
    comments = comments_on(github, 120)

    def gate(says, *failed):
        done = github.job("gate", PULL_REQUEST)
        assert done.failed == list(failed) and says in done.summary, done.log
        assert len(comments) == 121 and done.summary in comments[-1]["body"], done.log
        return done

    gate("no stored run to compare with yet")
    assert not tavily.seen
    assert not github.job("baseline").failed
    assert "of abc123 on 20" in gate("Gate passed").summary
    assert len(tavily.seen) == 16, "even a cache that outlives the job is not replayed"
    tavily.reply = world.wrong
    assert "upload-artifact" in gate("A clear drop: tavily_basic on accuracy", "Compare").actions
    github.source = ""
    gate("could not be compared", "Install")


def test_a_run_cut_short_by_its_cost_limit_neither_passes_nor_replaces_the_stored_run(github, tavily):
    github.create("accuracy --anonymise-providers", CI_WORKFLOW, ARGUMENTS=ONE_PROVIDER)
    assert github.job("baseline").failed == ["Plan"] and not tavily.seen
    github.private = True
    for _ in range(2):
        assert not (done := github.job("baseline")).failed, done.log
    github.workflow["env"]["MAX_COST"] = "0.01"
    assert (done := github.job("baseline")).failed == ["Store the run"] and "upload-artifact" in done.actions
    assert github.git("rev-list", "--count", "askbench-baseline", cwd=github.origin) == "2\n"
    done = github.job("gate", PULL_REQUEST)  # The comment is refused, too.
    assert done.failed == ["Compare"] and "Too little to compare: Provider A" in done.summary, done.log
    assert "tavily" not in done.summary and len(tavily.seen) == 4 + 4 + 1 + 1


def test_a_fork_is_told_why_it_is_not_measured(github):
    github.create("accuracy", CI_WORKFLOW)

    def jobs(event, head="me/mine", actor="me", ref="main"):
        known = {"event_name": event, "event.pull_request.head.repo.full_name": head, "actor": actor, "ref_name": ref}
        known |= {"repository": "me/mine", "event.repository.default_branch": "main"}
        known = {f"github.{name}": value for name, value in known.items()}
        return [name for name, job in github.workflow["jobs"].items() if holds(job["if"], known)]

    assert jobs("pull_request", head="them/mine") == jobs("pull_request", actor="dependabot[bot]") == ["fork"]
    assert (jobs("pull_request"), jobs("push"), jobs("workflow_dispatch", ref="idea")) == (["gate"], ["baseline"], [])
    assert "gets no secrets" in github.job("fork").summary
    assert "pull_request_target" not in github.user.read(f"mine/{CI_WORKFLOW}")


def test_init_says_what_a_gitignore_of_the_users_own_lets_through(user):
    user.write(".gitignore", "runs\n*.pyc\n")
    assert "private: .env /askbench-replies/" in " ".join(user("init accuracy --ci").err.split())
    assert user.read(".gitignore") == "runs\n*.pyc\n"
