"""Word2Vec, with the same result for the same seed."""

from collections.abc import Iterator, Sequence
from typing import Any

from core.progress import SILENT, Progress


class _Corpus:
    """Reports between sentences. gensim reads from a thread of its own, where raising would hang
    the training, so a cancel ends the corpus early instead."""

    def __init__(self, sentences: Sequence[list[str]], progress: Progress) -> None:
        self._sentences, self._progress = sentences, progress

    def __iter__(self) -> Iterator[list[str]]:
        for sentence in self._sentences:
            if self._progress.cancelled:
                return
            yield sentence


def train_word2vec(
    sentences: Sequence[list[str]], seed: int, progress: Progress = SILENT, **settings: Any
) -> Any:
    """gensim's `KeyedVectors` for the sentences; `settings` are those of its `Word2Vec`."""
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Reporter(CallbackAny2Vec):
        epochs_done = 0

        def on_epoch_end(self, model: Any) -> None:
            self.epochs_done += 1
            progress.report(self.epochs_done / model.epochs)

    # With more than one worker, the order of the updates would differ from run to run.
    model = Word2Vec(seed=seed, workers=1, **settings)
    model.build_vocab(sentences)
    if len(model.wv):
        corpus = _Corpus(sentences, progress)
        model.train(
            corpus, total_examples=len(sentences), epochs=model.epochs, callbacks=[Reporter()]
        )
    return model.wv
