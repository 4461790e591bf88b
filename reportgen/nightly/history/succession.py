"""Which stored nights are which model's, when models are added, renamed or retired."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.nightly.history.memory import Memory
from reportgen.nightly.tallying import setup_of
from reportgen.results.tallies import Tally


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def logs_digest(config: Config) -> str:
    (model,) = config.models.values()
    return digest_of(model.file.written)


def reads_same_logs(memory: Memory, config: Config) -> bool:
    return memory.state.predictions == logs_digest(config)


def by_model(memory: Memory, configs: Mapping[str, Config], config: Config) -> dict[str, Memory]:
    """Give each model's memory under its present name, and those of retired models under their last."""
    stored = dict(memory.models)
    if not memory.state.is_side_by_side:
        only = replace(memory, models={})
        if len(configs) == 1 and not config.awaits_models:
            return stored | dict.fromkeys(configs, only)
        if only.nights:
            original = _original_model(only, configs, config)
            stored[original] = _renamed(only, configs[original])
    for name, own in configs.items():
        former = [old for old in stored if old not in configs and _is_same_model(stored[old], own)]
        if name not in stored and len(former) == 1:
            stored[name] = _renamed(stored.pop(former[0]), own)
    return stored


def _original_model(memory: Memory, configs: Mapping[str, Config], config: Config) -> str:
    """Find the model that a history followed before others joined it."""
    named = [name for name, own in configs.items() if setup_of(own).model == memory.latest_setup.model]
    alike = [name for name, own in configs.items() if _is_same_model(memory, own)]
    for names in (list(configs), named, alike, [config.baseline] if config.baseline else []):
        if len(names) == 1:
            return names[0]
    what = "the history has followed one model so far, and nothing says which of these it is"
    fix = "add " + " or ".join(f"`baseline: {name}`" for name in list(configs)[:6])
    raise ReportgenError(what, config.at("predictions"), fix)


def _is_same_model(memory: Memory, config: Config) -> bool:
    """In stacked logs, only its name tells one model from another."""
    (model,), setup = config.models.values(), setup_of(config)
    if model.columns.model or not memory.nights or not reads_same_logs(memory, config):
        return False
    return memory.latest_setup.model_copy(update={"model": setup.model}) == setup


def _renamed(memory: Memory, config: Config) -> Memory:
    """A name that only tells a model from those beside it is no change of model."""
    old, new = memory.latest_setup.model, setup_of(config).model

    def renamed(tally: Tally) -> Tally:
        setup = tally.setup.model_copy(update={"model": new}) if tally.setup.model == old else tally.setup
        return tally.model_copy(update={"setup": setup, "versions": list(map(renamed, tally.versions))})

    return replace(memory, nights={day: renamed(tally) for day, tally in memory.nights.items()})
