"""Localization: the rules' catalog, extended with the server's log, card and prompt messages.

`localizer` delegates to a context variable. Work for a table runs inside `use_locale`, so no task or thread
sees another's language. Outside `use_locale`, the language is English.
"""

import tomllib
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, lru_cache
from importlib.resources import files
from typing import ParamSpec, TypeVar, cast

from called_shots.wording import ENGLISH, Wording, wording

P = ParamSpec("P")
R = TypeVar("R")


@cache
def get_localizer(language: str) -> Wording:
    rules_wording = wording(language)
    catalogs = [
        tomllib.loads(files(__name__).joinpath(f"{code}.toml").read_text(encoding="utf-8"))
        for code in (ENGLISH, language)
    ]
    return Wording(catalogs[1], Wording(catalogs[0], rules_wording), rules_wording.rulebook_catalog)


_current_localizer = ContextVar("localizer", default=get_localizer(ENGLISH))  # noqa: B039 - immutable


class use_locale:  # noqa: N801 - used like a function; cheaper than `contextmanager`
    """A context manager that switches `localizer` to `language`."""

    def __init__(self, language: str) -> None:
        self._localizer = get_localizer(language)

    def __enter__(self) -> None:
        self._token = _current_localizer.set(self._localizer)

    def __exit__(self, *_: object) -> None:
        _current_localizer.reset(self._token)


class _LocalizerProxy:
    def __getattribute__(self, name: str) -> object:
        return getattr(_current_localizer.get(), name)


localizer = cast("Wording", _LocalizerProxy())


def cache_per_locale(maxsize: int) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Like `lru_cache`, with the current locale in the key. Use it for functions that read `localizer`."""

    def wrap_function(function: Callable[..., R]) -> Callable[..., R]:
        cached = lru_cache(maxsize)(lambda _localizer, *args: function(*args))
        return lambda *args: cached(_current_localizer.get(), *args)

    return wrap_function
