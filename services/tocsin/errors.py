"""The errors that a user can act on."""

import re
import shlex

on_command_line = False
"""The command sets it. Until then, messages name Python's keywords in place of its options."""
_OPTION = re.compile(r"'tocsin [^']*'|(?<![^\s(])--([a-z]+(?:-[a-z]+)*)(?!\.?\w)")


def for_caller(message: str) -> str:
    """A message as its reader spells options.

    >>> for_caller("Name it with --id-field, or --overwrite. Try 'tocsin run --help'.")
    "Name it with `id_field`, or `overwrite`. Try 'tocsin run --help'."
    """
    if on_command_line:
        return message
    return _OPTION.sub(lambda m: f"`{m[1].replace('-', '_')}`" if m[1] else m[0], message)


class TocsinError(Exception):
    """Says what was wrong, where, and what to do. The command prints it without a traceback."""

    def __str__(self) -> str:
        return for_caller(super().__str__())


class BadRecordError(TocsinError):
    """One row or message cannot be used. It is rejected with this reason, and the rest goes on."""

    __str__ = Exception.__str__  # A stored reason is the same whoever asked for the run.


class NoHeaderError(TocsinError):
    """No row of a table names the column that was looked for."""


class StateMismatchError(TocsinError):
    """Stored state was made with other settings."""


class FormatVersionError(StateMismatchError):
    """Something was stored by a later release."""


def missing_extra(purpose: str, package: str = "torch", extra: str = "train") -> TocsinError:
    return TocsinError(f"{purpose} needs {package}. Install the {extra} extra: {installing(extra)}")


def installing(extra: str) -> str:
    """The command that adds an extra, from wherever Tocsin was installed (PEP 610)."""
    from importlib.metadata import distributions  # These are slow to load, and seldom needed.
    from urllib.request import url2pathname

    origin = next((own.origin for own in distributions(name="tocsin")), None)
    if origin is None:
        return f"pip install '.[{extra}]' in a checkout of Tocsin."
    if folder := getattr(origin, "dir_info", None):
        path = url2pathname(origin.url, require_scheme=True)
        editable = ["-e"] if getattr(folder, "editable", False) else []
        return shlex.join(["pip", "install", *editable, f"{path}[{extra}]"])
    url = origin.url
    if source := getattr(origin, "vcs_info", None):
        url = f"{source.vcs}+{url}@{source.commit_id}"
    return shlex.join(["pip", "install", f"tocsin[{extra}] @ {url}"])


class NoGpuError(TocsinError):
    """The encoder cannot run on a GPU. The message is the reason."""
