"""A config while it is being worked out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.config import Config, config_from
from reportgen.config.fixes import with_offer
from reportgen.config.schema import ONLY_MODEL
from reportgen.errors import Location

Ask = Callable[[str, list[str]], int]  # gives the index of the chosen option
AskNumber = Callable[[str], float | None]


@dataclass
class Draft:
    models: dict[str, Path]
    truth: Path | None = None
    truth_settings: dict[str, Any] = field(default_factory=dict)  # beside its file
    own: dict[str, dict[str, Any]] = field(default_factory=dict)  # settings, by model
    settings: dict[str, Any] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)  # by setting, in place of the usual one
    hints: list[str] = field(default_factory=list)  # comment lines, for what might be added

    @property
    def kind(self) -> str:
        return str(self.settings.get("report", "standard"))

    def settings_of(self, model: str) -> dict[str, Any]:
        """Where one model's settings go. An only model's are at the top level."""
        return self.own.setdefault(model, {}) if len(self.models) > 1 else self.settings

    def take(self, key: str, value: Any, at: Location | None) -> None:
        """Add a setting that an error offered, under the model that it is about if there are several."""
        values = with_offer(self.values(), key, value, at)
        models, truth = values.pop("predictions"), values.pop("truth", None)
        entries = models if len(self.models) > 1 else dict.fromkeys(self.models, models)
        self.own = {name: _beside_file(entry) for name, entry in entries.items()}
        self.truth_settings, self.settings = _beside_file(truth), values

    def values(self, path: Callable[[Path], str] = str) -> dict[str, Any]:
        models = {
            name: {"file": path(file), **self.own[name]} if self.own.get(name) else path(file)
            for name, file in self.models.items()
        }
        predictions = models if len(models) > 1 else next(iter(models.values()))
        truth: dict[str, Any] = {"truth": path(self.truth)} if self.truth else {}
        if self.truth_settings:
            truth = {"truth": {"file": truth["truth"], **self.truth_settings}}
        return {"predictions": predictions} | truth | self.settings

    def config(self) -> Config:
        return config_from({"priority": "balanced"} | self.values())


def _beside_file(entry: object) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key != "file"} if isinstance(entry, dict) else {}


def model_names(files: list[Path]) -> dict[str, Path]:
    files = list(dict.fromkeys(files))
    if len(files) == 1:
        return {ONLY_MODEL: files[0]}
    stems = [Path(file.name.removesuffix(".gz")).stem for file in files]
    for names in (stems, [file.parent.name for file in files], [file.name for file in files]):
        if all(names) and len(set(names)) == len(files):
            return dict(zip(names, files, strict=True))
    return {f"{stem}-{number}": file for number, (stem, file) in enumerate(zip(stems, files, strict=True), 1)}
