"""Measure web-search APIs and answer engines on your own questions. See docs/python.md and docs/plugins.md."""

from bench import __version__
from bench.api.catalog import provider
from bench.api.comparing import Changes, Noise
from bench.api.listings import cache_stats, clear_cache, datasets, providers
from bench.api.public import check, compare, correct, demo, grade, import_answers, load, noise, run, try_providers
from bench.api.registry import metric, register
from bench.api.results import Results
from bench.api.running import RunPlan
from bench.api.starting import init
from bench.errors import UserError
from bench.records import Answer, Source
from bench.render.metric import Case, Period
from bench.render.report.model import Alert
from bench.render.results import Estimate
from bench.run.providers.preset import Preset, Reply
from bench.run.transport.exchange import Auth, Bill, Calls, Raw, Request, Vendor
from bench.run.transport.faults import BadReply
from bench.tasks import Judge, JudgeInput, Judgement, JudgeReply, JudgeTask, LocalJudge, strict_object

__all__ = [
    "Alert",
    "Answer",
    "Auth",
    "BadReply",
    "Bill",
    "Calls",
    "Case",
    "Changes",
    "Estimate",
    "Judge",
    "JudgeInput",
    "JudgeReply",
    "JudgeTask",
    "Judgement",
    "LocalJudge",
    "Noise",
    "Period",
    "Preset",
    "Raw",
    "Reply",
    "Request",
    "Results",
    "RunPlan",
    "Source",
    "UserError",
    "Vendor",
    "__version__",
    "cache_stats",
    "check",
    "clear_cache",
    "compare",
    "correct",
    "datasets",
    "demo",
    "grade",
    "import_answers",
    "init",
    "load",
    "metric",
    "noise",
    "provider",
    "providers",
    "register",
    "run",
    "strict_object",
    "try_providers",
]
