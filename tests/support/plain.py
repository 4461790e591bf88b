"""A Dataset as plain values, to compare."""

import numpy as np


def rows_of(dataset, model="model", cases=None):
    """(truth, predicted, score) for each case, sorted, without what the model does not give."""
    cases = cases or dataset.cases_of(model)
    output, names = cases.models[model], np.array([*dataset.task.classes, "abstained"])
    columns = [names[cases.truth]]
    columns += [] if output.predicted is None else [names[output.predicted]]
    columns += [] if output.scores is None else [output.scores]
    return sorted(zip(*(np.repeat(c, cases.count, axis=0).tolist() for c in columns), strict=True))


def arrays_of(dataset):
    """Every array, in its own order."""
    values = [dataset.task.classes]
    for cases in dataset.samples:
        groupings = [*cases.slices.values(), *filter(None, [cases.fold])]
        arrays = [cases.truth, cases.count, cases.weight, cases.cluster, *(g.codes for g in groupings)]
        arrays += [array for own in cases.models.values() for array in (own.predicted, own.scores)]
        values += [[g.labels for g in groupings], *(None if a is None else a.tolist() for a in arrays)]
    return values


def guessed(dataset):
    return {guess.setting: guess.value for guess in dataset.provenance.guesses}


def excluded(dataset):
    return {each.reason: each.cases for each in dataset.provenance.flows[0].excluded}
