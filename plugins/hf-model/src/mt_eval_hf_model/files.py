"""Finding a model's files, by name or folder, and what identifies them."""

import warnings
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, hash_file, hash_value
from mt_eval_harness.installation import install_command
from mt_eval_hf_model.prompt import FILE

_SAFETENSORS, _PICKLES = "*.safetensors*", "pytorch_model*.bin*"
_SETTINGS = (
    *("config.json", "generation_config.json", FILE, "chat_template.*", "tokenizer*"),
    *("special_tokens_map.json", "added_tokens.json", "*vocab*", "merges.txt", "*.model", "*.spm"),
)


def require_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            "hf-model needs torch and transformers, which are installed only on request. Run:\n"
            f"  {install_command(__package__, 'hf')}"
        )


def silence() -> None:
    import transformers

    transformers.logging.set_verbosity(transformers.logging.CRITICAL)
    transformers.logging.disable_progress_bar()
    import_module("huggingface_hub.utils.logging").set_verbosity(transformers.logging.CRITICAL)
    warnings.filterwarnings("ignore", module="transformers|huggingface_hub")


def local_folder(name: str) -> Path | None:
    """None for a hub's name. What can only be a path is never sent to the hub."""
    path = expanded(name)
    if (path / "config.json").is_file():
        return path
    if path.exists() or path.is_absolute() or name.startswith(".") or len(path.parts) > 2:
        raise InputError(
            f"{name} is not a folder with a config.json. Give -m a folder that save_pretrained "
            "wrote (merge an adapter into its model first), or a name on Hugging Face."
        )
    return None


def locate(name: str, weights: bool = True) -> Path:
    """The folder, or the hub's cached copy, which is fetched if need be."""
    snapshot_download = import_module("huggingface_hub").snapshot_download

    def fetch(*patterns: str) -> Path:
        wanted, unwanted = [*_SETTINGS, *patterns], ["*/*", "consolidated*"]
        return Path(snapshot_download(name, allow_patterns=wanted, ignore_patterns=unwanted))

    silence()
    if folder := local_folder(name):
        return folder
    try:
        folder = fetch(_SAFETENSORS) if weights else fetch()
        return fetch(_PICKLES) if weights and not has_safetensors(folder) else folder
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        raise InputError(
            f"There is no folder {name}, and no model of that name could be fetched from Hugging "
            f"Face ({reason(error)}). Check -m and the network; a gated model needs HF_TOKEN."
        ) from error


def has_safetensors(folder: Path) -> bool:
    return any(folder.glob("model.safetensors*"))


def hashes(folder: Path) -> dict[str, str]:
    """Of the files that decide the output, and not of notes or checkpoints beside them."""

    def of(*patterns: str) -> str:
        paths = {path for pattern in patterns for path in folder.glob(pattern) if path.is_file()}
        return hash_value({path.name: hash_file(path) for path in paths})

    weights = _SAFETENSORS if has_safetensors(folder) else _PICKLES
    return {"weights": of(weights), "tokenizer_and_config": of(*_SETTINGS)}


def reason(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
