"""The optional sentence model, and a cache of its vectors."""

import base64
import hashlib
import importlib.util
import logging
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tooldeps.errors import TooldepsError, missing_extra

Vectors = NDArray[np.float32]

MODEL_VARIABLE = "TOOLDEPS_SEARCH_MODEL"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_OFF = frozenset({"off", "none", "no", "false", "0"})
_WEIGHTS, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_QUANTIZED = "onnx/model_quantized.onnx"  # a quarter of the size, and twice as fast
_PACKAGES = ("huggingface_hub", "onnxruntime", "tokenizers")
_HUB_TIMEOUT_SECONDS = 3
_MAX_TOKENS = 96
_A_STEP = 1000  # texts, between two notices of progress

logger = logging.getLogger(__name__)
_loading = threading.Lock()


class Embedder:
    """A mean-pooled ONNX sentence model."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts are embedded side by side instead
        # An agent's process is idle between searches; spinning threads would keep a core busy.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            weights, options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.enable_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        with weights.open("rb") as stream:
            self._fingerprint = hashlib.file_digest(stream, "sha256").hexdigest()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return one vector of length 1 for each text."""
        cleaned = [text.encode(errors="replace").decode() for text in texts]
        encodings = self._tokenizer.encode_batch(cleaned)
        mask = np.array([encoding.attention_mask for encoding in encodings], dtype=np.int64)
        tensors = {
            "input_ids": np.array([encoding.ids for encoding in encodings], dtype=np.int64),
            "attention_mask": mask,
            "token_type_ids": np.zeros_like(mask),
        }
        feed = {entry.name: tensors[entry.name] for entry in self._session.get_inputs()}
        pooled = (self._session.run(None, feed)[0] * mask[:, :, None]).sum(axis=1)
        return np.asarray(pooled / np.linalg.norm(pooled, axis=1, keepdims=True), dtype=np.float32)

    def embed_cached(self, texts: Sequence[str]) -> Vectors:
        """Embed only what no earlier run has. An unusable cache costs time and nothing else."""
        from tooldeps.storage.cache import JsonCache

        found: dict[str, str] = {}
        try:
            with JsonCache("embeddings") as stored:
                found = {text: packed for text in texts if (packed := stored.get(self._key(text)))}
                for text, packed in self._packed(set(texts) - set(found)):
                    found[text] = packed
                    stored.set(self._key(text), packed)
        except TooldepsError as error:
            logger.warning("%s", error)
            found.update(self._packed(set(texts) - set(found)))
        rows = [np.frombuffer(base64.b64decode(found[text]), dtype="<f2") for text in texts]
        return np.array(rows, dtype=np.float32)

    def _key(self, text: str) -> str:
        from tooldeps.storage.cache import content_key

        return content_key([self._fingerprint, _MAX_TOKENS, text])

    def _packed(self, texts: set[str]) -> Iterator[tuple[str, str]]:
        """One text at a time: a quantised model's vector would depend on the rest of its batch."""
        ordered = sorted(texts)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for start in range(0, len(ordered), _A_STEP):
                if len(ordered) > _A_STEP:
                    logger.info("embedding texts for search: %s of %s", start, len(ordered))
                step = ordered[start : start + _A_STEP]
                for text, rows in zip(step, pool.map(self.embed, zip(step)), strict=True):
                    yield text, base64.b64encode(rows[0].astype("<f2").tobytes()).decode()


def choose_embedder(wanted: bool | None) -> Embedder | None:
    """None means: if it is installed, not switched off, and can be had."""
    name = os.environ.get(MODEL_VARIABLE) or DEFAULT_MODEL
    is_off = name.lower() in _OFF
    if wanted is False or (wanted is None and (is_off or not _installed())):
        return None
    if not _installed():
        raise missing_extra("The search model", "embed")
    name = DEFAULT_MODEL if is_off else name
    with _loading:  # `cache` alone lets every thread that comes first load its own
        return _load(name) if wanted else _load_or_warn(name)


@cache
def _installed() -> bool:
    return all(importlib.util.find_spec(package) for package in _PACKAGES)


@cache
def _load_or_warn(name: str) -> Embedder | None:
    try:
        return _load(name)
    except TooldepsError as error:
        logger.warning("%s Searching without it; %s=off skips the attempt.", error, MODEL_VARIABLE)
        return None


@cache
def _load(name: str) -> Embedder:
    try:
        # A copy of the default model's download has only the quantized weights.
        is_quantized = name == DEFAULT_MODEL or (Path(name).expanduser() / _QUANTIZED).is_file()
        weights = _QUANTIZED if is_quantized else _WEIGHTS
        embedder = Embedder(_model_file(name, weights), _model_file(name, _TOKENIZER))
        embedder.embed(["a first text shows whether this model takes our inputs"])
    # The hub client, onnxruntime and tokenizers share no base class below Exception.
    except Exception as error:
        cause = (str(error).splitlines() or [type(error).__name__])[0].rstrip(".")
        raise TooldepsError(f"Cannot load the search model {name}: {cause}.") from None
    return embedder


def _model_file(name: str, file: str) -> Path:
    folder = Path(name).expanduser()
    if folder.is_dir() or folder.is_absolute():
        beside = folder / Path(file).name
        return (beside if beside.is_file() else folder / file).resolve(strict=True)
    import huggingface_hub as hub

    if isinstance(downloaded := hub.try_to_load_from_cache(name, file), str):
        return Path(downloaded)
    # A download retries for minutes. One short request first tells whether the hub is there.
    hub.get_hf_file_metadata(hub.hf_hub_url(name, _TOKENIZER), timeout=_HUB_TIMEOUT_SECONDS)
    logger.info("downloading %s of %s", file, name)
    return Path(hub.hf_hub_download(name, file))
