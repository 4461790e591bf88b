"""SciPy's special functions, imported at the first call so that reading need not wait for them."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from reportgen.stats.arrays import Numbers


@cache
def _loaded(name: str) -> Numbers:
    return getattr(import_module("scipy.special"), name)


def _deferred(name: str) -> Callable[..., Numbers]:
    return lambda *arguments: _loaded(name)(*arguments)


betainc = _deferred("betainc")
betaincinv = _deferred("betaincinv")
entr = _deferred("entr")
expit = _deferred("expit")
logit = _deferred("logit")
ndtr = _deferred("ndtr")
ndtri = _deferred("ndtri")
stdtr = _deferred("stdtr")
stdtrit = _deferred("stdtrit")
