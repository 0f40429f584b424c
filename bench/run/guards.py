"""The spending guards: refusing a plan that is too large, and warning of one that --max-cost may stop."""

from bisect import bisect_right

from bench.errors import UserError, warn
from bench.files.questions import sample
from bench.records import Run
from bench.run.plan import Plan

# With no limit of the user's own, a larger plan is refused.
UNASKED_CALLS, UNASKED_USD = 500, 20.0


def refuse_too_large(plan: Plan, max_calls: int | None, max_cost: float | None) -> None:
    calls, usd = plan.paid_calls, plan.estimated_usd
    if max_calls is not None and calls > max_calls:
        raise UserError(
            f"The plan needs {calls:,} paid provider calls, and --max-calls is {max_calls:,}. "
            f"Ask less with --limit, or give --max-calls {calls}."
        )
    if max_calls is None and max_cost is None and (calls > UNASKED_CALLS or usd > UNASKED_USD):
        unpriced = " and ".join(service.name for service in plan.unpriced if service.role == "provider")
        cost = f", at an unknown price for {unpriced}" if unpriced else f" and about ${usd:,.2f}"
        raise UserError(
            f"The plan needs {calls:,} paid provider calls{cost}, which is more than is spent "
            f"unasked ({UNASKED_CALLS} calls or ${UNASKED_USD:.0f}).\n"
            f"To go ahead, add --max-calls {calls}{'.' if unpriced else ', or --max-cost USD.'}"
        )


def warn_of_max_cost(plan: Plan, max_cost: float | None, sampled: Run | None = None) -> None:
    """`sampled` is the run whose questions --limit would choose from, where the command has that option."""
    if max_cost is None:
        return
    for service, count in plan.unpriced.items():
        advice = "Cap them with --max-calls or --limit, or give" if service.role == "provider" else "If you can, give"
        warn(
            f"--max-cost cannot count or stop the {service.role} {service.name}, whose price is unknown: all {count:,} "
            f"of its calls may go out, whatever they cost. {advice} its price in askbench.yaml."
        )
    if plan.estimated_usd > max_cost + 1e-9:
        stops = f"The plan may cost ${plan.estimated_usd:,.2f}, so --max-cost {max_cost:g} may stop it unfinished."
        if sampled is None:
            warn(stops)
        elif limit := limit_that_fits(plan, sampled, max_cost):
            warn(f"{stops} --limit {limit} fits.")
        else:
            warn(f"{stops} Not even one question fits.")


def limit_that_fits(plan: Plan, run: Run, max_cost: float) -> int:
    """The largest sample whose remaining work is estimated at no more than this."""

    def usd(limit: int) -> float:
        chosen = ((each.set.name, sample(each.set.questions, limit, run.seed)) for each in run.sets)
        return sum(plan.usd_by_question[name, question.text] for name, questions in chosen for question in questions)

    limits = range(1, max(len(each.set.questions) for each in run.sets) + 1)
    return bisect_right(limits, max_cost + 1e-9, key=usd)
