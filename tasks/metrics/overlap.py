"""BLEU in three protocols, ROUGE-L, and exact match."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import sacrebleu
from anyascii import anyascii
from nltk.translate.bleu_score import sentence_bleu
from rouge_score import rouge_scorer

from tasks.datasets.examples import Example
from tasks.datasets.outputs import Output
from tasks.metrics import Measure, mean_of

_LOGICNLG_SENTENCES = 5
_LOGICNLG_WEIGHTS = [(1, 0, 0), (0.5, 0.5, 0), (0.33, 0.33, 0.33)]


def _corpus_bleu(protocol: str, texts: Sequence[str], references: Sequence[Sequence[str]], **options: Any) -> Measure:
    scorer, counts = sacrebleu.BLEU(force=True, **options), []
    for text, theirs in zip(texts, references, strict=True):
        found = scorer.corpus_score([text], [[reference] for reference in theirs])
        counts.append([*found.counts, *found.totals, found.sys_len, found.ref_len])

    def total(sums: np.ndarray) -> dict[str, float]:
        whole = sums.round().astype(int).tolist()
        return {"bleu": scorer.compute_bleu(whole[:4], whole[4:8], whole[8], whole[9], scorer.smooth_method).score}

    return Measure(protocol, np.array(counts, float), total)


def bleu(examples: Sequence[Example], outputs: Sequence[Output]) -> Measure:
    texts, references = [output.text for output in outputs], [example.references for example in examples]
    return _corpus_bleu("sacreBLEU: corpus BLEU-4, lower case, 13a tokens", texts, references, lowercase=True)


def challenge_tokens(text: str) -> str:
    return " ".join(anyascii(" ".join(re.split(r"(\W)", text)).lower()).split())


def challenge_bleu(examples: Sequence[Example], outputs: Sequence[Output]) -> Measure:
    return _corpus_bleu(
        "WebNLG 2017 challenge: corpus BLEU-4, split at non-word characters, lower-case ASCII, three references "
        "with a missing one as empty, no smoothing",
        [challenge_tokens(output.text) for output in outputs],
        [[*map(challenge_tokens, [*example.references, "", ""][:3])] for example in examples],
        tokenize="none",
        smooth_method="none",
    )


def logicnlg_tokens(sentence: str) -> list[str]:
    """As the references are written: punctuation split off, no final stop, and no comma inside a number."""
    plain = re.sub(r"(?<=\d),(?=\d{3}\b)", "", sentence.lower().strip().removesuffix(".")).replace("–", "-")
    return re.findall(r"'s\b|\w+(?:[.:]\d+)*|\S", plain)


def logicnlg_bleu(examples: Sequence[Example], outputs: Sequence[Output]) -> Measure:
    counts = []
    for example, output in zip(examples, outputs, strict=True):
        references = [reference.lower().split(" ") for reference in example.references]
        if output.is_published:
            sentences, slots = [each.lower().split(" ") for each in output.statements], len(output.statements)
        else:
            sentences, slots = [*map(logicnlg_tokens, output.statements[:_LOGICNLG_SENTENCES])], _LOGICNLG_SENTENCES
        with warnings.catch_warnings(action="ignore"):  # NLTK warns of every sentence that shares no trigram.
            scores = [sentence_bleu(references, sentence, _LOGICNLG_WEIGHTS) for sentence in sentences]
        counts.append([slots, *np.reshape(scores, (-1, 3)).sum(axis=0)])
    which = "the file's sentences as they are" if outputs[0].is_published else "five a table, a missing one as zero"
    return Measure(
        f"LogicNLG: mean sentence BLEU against all of a table's references, lower case, no smoothing; {which}",
        np.array(counts, float),
        lambda sums: {f"bleu_{order}": 100 * sums[order] / max(sums[0], 1) for order in (1, 2, 3)},
    )


def rouge_l(examples: Sequence[Example], outputs: Sequence[Output]) -> Measure:
    scorer = rouge_scorer.RougeScorer(["rougeL"], use_stemmer=True)
    pairs = zip(examples, outputs, strict=True)
    scores = [[100 * scorer.score_multi(each.references, output.text)["rougeL"].fmeasure] for each, output in pairs]
    return mean_of("rouge-score: mean ROUGE-L F1, stemmed, against the best reference", ["rouge_l"], scores)


def accuracy(examples: Sequence[Example], outputs: Sequence[Output]) -> Measure:
    pairs = zip(examples, outputs, strict=True)
    hits = [[100.0 * (output.text.split() in [text.split() for text in each.references])] for each, output in pairs]
    return mean_of("percentage of outputs that equal a reference", ["accuracy"], hits)
