"""A sentence embedding model in ONNX form, from huggingface.co or from a folder."""

import hashlib
import re
from pathlib import Path

import numpy
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from search.errors import UnavailableError

LONGEST_TOKENS = 128
# More than that many tokens can take up.
_LONGEST_TEXT = 2000
# In order of choice. The quantised one is a quarter of the size, and twice as fast.
_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"


class Model:
    def __init__(self, name: str, download: bool = False) -> None:
        """Raises `UnavailableError`. Without `download`, a model from the hub has to be in this machine's cache."""
        try:
            folder = Path(name) if _is_folder(name) else _from_hub(name, download)
            file = next((folder / file for file in _FILES if (folder / file).is_file()), None)
            if file is None:
                raise FileNotFoundError(f"it has none of {', '.join(_FILES)}")
            with file.open("rb") as opened:
                # Vectors can be compared only with those of the very same model.
                self.digest = hashlib.file_digest(opened, "sha256").hexdigest()
            tokenizer = Tokenizer.from_file(folder / _TOKENIZER)
            tokenizer.padding, tokenizer.truncation = None, Truncation(LONGEST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(file, _options(), ["CPUExecutionProvider"])
        except Exception as error:  # These libraries' errors have no other base in common.
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise UnavailableError(f"The model {name} cannot be loaded: {cause}.") from error
        self._inputs = {wanted.name for wanted in self._session.get_inputs()}

    def knows_the_words(self, text: str) -> bool:
        """False for gibberish, which the tokenizer has to spell out in small pieces, and which is near to any other."""
        words = re.findall(r"[^\W\d_]+", text[:_LONGEST_TEXT])
        pieces = (len(self._tokenizer.encode(word, add_special_tokens=False).ids) for word in words)
        return 2 * sum(
            count == 1 or len(word) / count > 3 for word, count in zip(words, pieces, strict=True) if count
        ) > len(words)

    def embed(self, text: str) -> NDArray[numpy.float32]:
        """The mean of its first tokens' vectors, with a length of 1.

        Texts are not batched: a quantised model scales a batch as a whole, so a vector would depend on its neighbours.
        """
        ids = self._tokenizer.encode(text[:_LONGEST_TEXT].encode(errors="replace").decode()).ids
        row = numpy.array([ids], numpy.int64)
        inputs = {"input_ids": row, "attention_mask": numpy.ones_like(row), "token_type_ids": numpy.zeros_like(row)}
        per_token = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        mean: NDArray[numpy.float32] = per_token.mean(axis=0)
        return mean / numpy.linalg.norm(mean)


def _is_folder(name: str) -> bool:
    return name.startswith(("/", ".")) or Path(name).is_dir()


def _from_hub(name: str, download: bool) -> Path:
    from huggingface_hub import hf_hub_download, list_repo_files, try_to_load_from_cache

    cached = {file: try_to_load_from_cache(name, file) for file in (_TOKENIZER, *_FILES)}
    if isinstance(tokenizer := cached.pop(_TOKENIZER), str) and any(isinstance(path, str) for path in cached.values()):
        return Path(tokenizer).parent
    if not download:
        raise FileNotFoundError("it has not been downloaded to this machine")
    offered = list_repo_files(name)
    for file in [file for file in _FILES if file in offered][:1]:
        hf_hub_download(name, file)
    return Path(hf_hub_download(name, _TOKENIZER)).parent


def _options() -> onnxruntime.SessionOptions:
    """One core and no pool of memory, since it shares a machine with the site and with imports."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    return options
