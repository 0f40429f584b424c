"""The families of quality metrics, and their weights: ours, or those of a file in our format or Linkup's."""

import math
from pathlib import Path

from bench.errors import unknown
from bench.files.yamltext import Place, YamlFile, read_yaml
from bench.records import Json, SetPlan

Weights = dict[str, dict[str, float]]  # By family, then by metric.

FAMILIES: Weights = {
    "grounding": {"faithfulness": 0.45, "completeness": 0.45, "source_quality": 0.10},
    "judges": {"correctness_classifier": 0.45, "correctness_grader": 0.45, "response_quality": 0.10},
    "similarity": {"bertscore_relevance": 0.55, "bertscore_faithfulness": 0.45},
}
USUAL_FAMILIES = ("grounding", "judges")


def families_of(plan: SetPlan) -> list[str]:
    """Those whose tasks were all asked for. Another tool's verdicts, which have no prompt, may lack some."""
    current = plan.current_gradings
    whole = {family: all(name in current for name in names) for family, names in FAMILIES.items()}
    return [
        each
        for each, names in FAMILIES.items()
        if whole[each] or any(not current[name].prompt for name in current.keys() & names)
    ]


LINKUP_NAMES = {"ragas_weights": "grounding", "huggingface_weights": "judges", "automated_weights": "similarity"}
NOT_WEIGHTS = ("thresholds",)  # Linkup's file also holds settings for making questions.


def load_weights(path: Path) -> Weights:
    """A family that is named gets just the weights given for it. A metric named alone changes only itself."""
    document = read_yaml(path, typed=True)
    if not isinstance(document.value, dict):
        raise document.error((), "this holds no weights. Write, say: grounding: {faithfulness: 2, completeness: 1}")
    weights = {family: dict(metrics) for family, metrics in FAMILIES.items()}
    family_of = {metric: family for family, metrics in FAMILIES.items() for metric in metrics}
    for key, given in document.value.items():
        if (family := LINKUP_NAMES.get(key, key)) in FAMILIES:
            weights[family] = _family(document, key, family, given)
        elif key in family_of:
            weights[family_of[key]][key] = _weight(document, (key,), given)
        elif key not in NOT_WEIGHTS:
            raise document.error((key,), str(unknown("family or metric", key, [*FAMILIES, *family_of])))
    # A file that only takes weight away has most likely left out the metrics that were to keep theirs.
    named = weights.keys() & {(LINKUP_NAMES | family_of).get(key, str(key)) for key in document.value}
    if named and not any(weight for family in named for weight in weights[family].values()):
        how = "Give one of them a weight. To leave a family out, also give the weights of another."
        raise document.error((), f"the weights of {' and '.join(sorted(named))} are all zero. {how}")
    return weights


def _family(document: YamlFile, key: str, family: str, given: Json) -> dict[str, float]:
    if not isinstance(given, dict):
        raise document.error((key,), f"'{key}' needs a weight for each of: {', '.join(FAMILIES[family])}.")
    for metric in (metric for metric in given if metric not in FAMILIES[family]):
        raise document.error((key, metric), str(unknown(f"metric of {family}", metric, FAMILIES[family])))
    return {metric: _weight(document, (key, metric), given.get(metric, 0)) for metric in FAMILIES[family]}


def _weight(document: YamlFile, place: Place, given: Json) -> float:
    try:
        weight = math.nan if isinstance(given, bool) else float(given)
    except (TypeError, ValueError):
        weight = math.nan
    if not 0 <= weight < 1e12:
        raise document.error(place, f"a weight must be a number from 0 up, not {given!r}.")
    return weight
