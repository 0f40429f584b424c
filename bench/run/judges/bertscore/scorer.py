"""The scorer that the rest of askbench holds. It imports numpy only when it is loaded."""

from collections.abc import Sequence

from bench.errors import UserError
from bench.run.judges.bertscore import models


class BertScorer:
    """Raw F1, with the answer as the candidate. Call `load` first, and use it from one thread at a time."""

    def __init__(self, spec: str) -> None:
        self.spec = spec

    def load(self, *, offline: bool) -> None:
        from bench.run.judges.bertscore.encoder import Config, Encoder
        from bench.run.judges.bertscore.scoring import Matcher

        models.require_extra()
        try:
            # The config comes first, so that an unusable model is refused before its weights are downloaded.
            config = Config.read(models.model_file(self.spec, models.CONFIG, offline=offline))
            layer = models.tuned_layer(self.spec, config.shape)
            tokenizer = models.model_file(self.spec, models.TOKENIZER, offline=offline)
            weights = models.model_file(self.spec, models.WEIGHTS, offline=offline)
            self._matcher = Matcher(Encoder(config, tokenizer, weights, layer))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"{error} is missing or unsupported" if isinstance(error, KeyError) else error
            raise UserError(f"Cannot use '{self.spec}' for BERTScore: {cause}.\n{models.ADVICE}") from error

    def relevance(self, answer: str, question: str) -> float:
        return self._matcher.f1(answer, [question])

    def faithfulness(self, answer: str, texts: Sequence[str]) -> float:
        """The texts are one reference: a token of the answer may find its match in any, and a repeat counts once."""
        return self._matcher.f1(answer, list(dict.fromkeys(text.strip() for text in texts)))

    @property
    def texts_embedded(self) -> int:
        return self._matcher.texts_embedded
