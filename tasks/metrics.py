"""Metrics, each under the protocol of the figures that it stands beside."""

import re
from collections.abc import Sequence

import sacrebleu
from anyascii import anyascii


def _challenge_tokens(text: str) -> str:
    return " ".join(anyascii(" ".join(re.split(r"(\W)", text)).lower()).split())


def challenge_bleu(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """BLEU-4 as the 2017 WebNLG challenge scored it: three references, a missing one counting as empty."""
    columns = [[_challenge_tokens([*each, "", ""][at]) for each in references] for at in range(3)]
    scorer = sacrebleu.BLEU(tokenize="none", smooth_method="none", force=True)
    return scorer.corpus_score([*map(_challenge_tokens, predictions)], columns).score
