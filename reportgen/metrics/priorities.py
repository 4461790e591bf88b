"""The priority presets. Each one's argument is a template of the same name."""

from dataclasses import dataclass

CUSTOM = "custom"  # the name of a priority given as a list of metrics


@dataclass(frozen=True)
class Priority:
    name: str
    metrics: tuple[str, ...]
    suits: str = ""  # completes "Choose it when ..."


PRESETS = {
    preset.name: preset
    for preset in (
        Priority("screening", ("recall", "specificity", "precision"), "a miss is worse than a false alarm"),
        Priority(
            "confirmation", ("precision", "specificity", "recall"), "a flag is acted on, so it must be right"
        ),
        Priority("balanced", ("f1", "precision", "recall", "mcc"), "misses and false alarms both matter"),
        Priority(
            "overall", ("accuracy", "balanced_accuracy", "mcc"), "classes are even and mistakes cost alike"
        ),
        Priority("ranking", ("roc_auc", "average_precision"), "the order matters and no threshold is fixed"),
        Priority("risk", ("brier", "calibration_slope", "roc_auc"), "the probability itself is used"),
        Priority("cost", ("cost", "recall", "specificity"), "each mistake has a stated price"),
        Priority(
            "grading",
            ("quadratic_kappa", "within_one", "accuracy"),
            "the classes are grades, and a far miss is worse than a near one",
        ),
    )
}
