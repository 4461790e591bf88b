"""Labels of which a case may have any number. Each is a binary task of its own."""

from reportgen.metrics import Averaged, Form, Metric
from reportgen.metrics.multilabel import OF_LABEL_SETS
from reportgen.tasks.task import Task

# A multiclass task takes these on its whole table, or not at all. Here each label has its own.
ALSO_BY_LABEL = ("balanced_accuracy", "mcc", "kappa", "youden", "brier")
USUAL = """
    recall micro_recall precision micro_precision f1 micro_f1 weighted_f1 exact_match hamming_loss specificity
    balanced_accuracy mcc roc_auc average_precision
""".split()  # noqa: SIM905
QUESTIONS = {
    "recall": "Of the {cases} with each label, how many are given it?",
    "precision": "Of the {cases} given each label, how many have it?",
    "specificity": "Of the {cases} without each label, how many are not given it?",
    "balanced_accuracy": "For each label, what is the mean of its recall and specificity? 50% is chance.",
    "micro_recall": "Of all the true labels together, how many are found?",
    "micro_precision": "Of all the labels that the model gives, how many are right?",
    "micro_f1": "Over all labels together, are precision and recall both high?",
    "weighted_f1": "What is F1, if each label counts as often as it occurs?",
}


class MultilabelTask(Task):
    name = "multilabel"
    noun, nouns = "label", "labels"
    has_positive_class = False
    has_label_sets = True
    analyses = ()
    watched = ()

    @property
    def parts(self) -> tuple[str, ...]:
        return self.classes

    @property
    def default_metrics(self) -> list[str]:
        return USUAL

    def form_of(self, metric: Metric) -> Form:
        if isinstance(metric, Averaged) or metric.name in OF_LABEL_SETS:
            return Form.WHOLE
        return Form.MACRO if metric.multiclass is Form.MACRO or metric.name in ALSO_BY_LABEL else Form.NONE

    def question(self, metric: Metric) -> str:
        return QUESTIONS.get(metric.name) or super().question(metric)
