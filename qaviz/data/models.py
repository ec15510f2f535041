"""Every model that has a name: folders, and the outside models that the user added."""

from contextlib import suppress
from pathlib import Path

from qaviz.data import names
from qaviz.data.model_folder import (
    CONFIG_FILE,
    EnsembleConfig,
    ModelConfig,
    load_config,
    model_folders,
)
from qaviz.exceptions import QavizError
from qaviz.files import read_json, read_record, write_record
from qaviz.locations import home_folder

FORMAT = 1
DEFAULT_MODEL = "hybrid"
HUB = "hf:"
PYTHON = "py:"


def model_names() -> list[str]:
    return [*model_folders(), *added_models()]


def model_sources() -> dict[str, str | Path]:
    """Of every listed model whose record can be read."""
    sources: dict[str, str | Path] = {
        name: path.resolve() for name, path in model_folders().items()
    }
    for name in added_models():
        with suppress(QavizError):
            sources[name] = source_of(name)
    return sources


def added_models() -> dict[str, Path]:
    """Kept apart from model folders, so that a folder from someone else can never name code."""
    return names.stored_in(home_folder() / "readers", ".json")


def source_of(name: str | Path) -> str | Path:
    """Where a model is: a folder, or a text that starts with `hf:` or `py:`."""
    if isinstance(name, str):
        if folder := model_folders().get(name):
            return folder.resolve()
        if record := added_models().get(name):
            source = read_record(record, FORMAT, lambda source: str(source))
            return source if source.startswith((HUB, PYTHON)) else Path(source)
        if name.startswith(PYTHON):
            file, _, factory = name.removeprefix(PYTHON).rpartition(":")
            if not Path(file).expanduser().is_file():
                raise QavizError(
                    f"No model {name!r}. Write py:FILE.py:CLASS, with a file that exists."
                )
            return f"{PYTHON}{Path(file).expanduser().resolve()}:{factory}"
        if name.startswith(HUB):
            folder = Path(name.removeprefix(HUB)).expanduser()
            return folder.resolve() if (folder / CONFIG_FILE).is_file() else name
    if (Path(name).expanduser() / CONFIG_FILE).is_file():
        return Path(name).expanduser().resolve()
    known = ", ".join(model_names())
    raise QavizError(f"No model {str(name)!r}. Give a model's folder, hf:NAME, or: {known}.")


def is_transformer(folder: Path) -> bool:
    config = read_json(folder / CONFIG_FILE)
    return isinstance(config, dict) and "model_type" in config


def config_of(model: str | Path) -> ModelConfig | EnsembleConfig | None:
    """None for a model that qaviz did not train."""
    source = source_of(model)
    return None if isinstance(source, str) or is_transformer(source) else load_config(source)


def name_of(model: str) -> str | None:
    """The name under which this model is listed, if it is."""
    if model in model_names():
        return model
    source = source_of(model)
    return next((name for name, listed in model_sources().items() if listed == source), None)


def add_model(model: str, taken: list[str], wanted: str = "") -> str:
    """List a model, unless it is listed. Gives its name, which is not among `taken`."""
    if name := name_of(model):
        return name
    source = source_of(model)
    if isinstance(source, str) and source.startswith(HUB):
        name = source
    else:
        short = source.name if isinstance(source, Path) else source.rpartition(":")[2]
        name = names.unused(wanted or short, [*model_names(), *taken])
    record = names.file_for(name, home_folder() / "readers", ".json")
    write_record(record, FORMAT, {"source": str(source)}, replace=False)
    return name


def model_version(model: str | Path) -> str:
    """Changes when the model does."""
    source = source_of(model)
    if isinstance(source, str):
        is_file = source.startswith(PYTHON)
        files = [Path(source.removeprefix(PYTHON).rpartition(":")[0])] if is_file else []
        members = []
    else:
        files = [source / CONFIG_FILE, *sorted(source.glob("[mw]*.safetensors"))]
        config = config_of(source)
        members = list(config.members) if isinstance(config, EnsembleConfig) else []
    files += [Path(source_of(member), CONFIG_FILE) for member in members]
    return f"{source} {[file.stat().st_mtime_ns for file in files if file.exists()]}"


def lasting_name(model: str) -> str:
    """A way to find a model again from any working folder: its name, or else its full path."""
    return name_of(model) or str(source_of(model))
