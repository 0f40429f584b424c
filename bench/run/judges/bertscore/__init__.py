"""BERTScore (Zhang et al., 2020) in numpy, on the publisher's weights. It needs no key and no torch."""

from bench.run.judges.bertscore.models import DEFAULT_MODEL, model_name, require_extra
from bench.run.judges.bertscore.scorer import BertScorer

__all__ = ["DEFAULT_MODEL", "BertScorer", "model_name", "require_extra"]
