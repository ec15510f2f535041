"""Making an ensemble."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from qaviz.data.examples import Example
from qaviz.data.model_folder import EnsembleConfig, load_config, refuse_to_replace
from qaviz.exceptions import QavizError
from qaviz.readers.ensemble import try_shares
from qaviz.readers.loading import load_model
from qaviz.store.migration import migrate
from qaviz.store.models import find_model, model_folders
from qaviz.training.prepared import prepare_dev
from qaviz.training.validation import DevScores


def make_ensemble(
    models: Sequence[str], dev: Callable[[], Sequence[Example]], folder: Path, device: str
) -> Mapping[tuple[float, ...], DevScores]:
    """With the best of the shares that it tries. One of the same members is made again."""
    migrate()
    sources = list(dict.fromkeys(find_model(model).source for model in models))
    if not 2 <= len(sources) <= 4:
        raise QavizError("An ensemble takes two to four different models.")
    # A member must be found again from any working folder, and any home.
    lasting = {path.resolve(): name for name, path in model_folders().items()}
    names = [lasting.get(Path(source), str(source)) for source in sources]
    if not _holds_ensemble_of(names, folder):
        refuse_to_replace(folder)
    members = [load_model(source, device) for source in sources]
    tried = try_shares(members, prepare_dev(dev()))
    best = max(tried, key=lambda shares: tried[shares].f1)
    parameters = sum(p.numel() for member in members for p in member.model.parameters())
    EnsembleConfig(parameters, tried[best].threshold, dict(zip(names, best, strict=True))).save(
        folder
    )
    return tried


def _holds_ensemble_of(names: Sequence[str], folder: Path) -> bool:
    try:
        config = load_config(folder)
        old = (
            {find_model(name).source for name in config.members}
            if isinstance(config, EnsembleConfig)
            else None
        )
    except QavizError:
        return False
    return old == {find_model(name).source for name in names}
