"""Commands whose options are also TOCSIN_* variables and keys of a TOML file."""

import inspect
import tomllib
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from tocsin.errors import TocsinError

_KEYS: dict[str, str] = {}
"""Every option of every command, and the parameter that takes it."""

Command = Callable[..., None]


def option(name: str, help: str, *short: str, **more: Any) -> Any:
    _KEYS.setdefault(name, name.replace("-", "_"))
    variable = "TOCSIN_" + name.upper().replace("-", "_")
    return typer.Option(f"--{name}", *short, help=help, envvar=variable, show_envvar=False, **more)


def _read_config(context: typer.Context, path: Path | None) -> None:
    """One file serves every command, so a key may belong to another one."""
    if path is None:
        return
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise TocsinError(f"{path} is not valid TOML: {error}") from None
    context.default_map = {}
    repeatable = {option.name for option in context.command.params if option.multiple}
    for key, value in values.items():
        if (parameter := _KEYS.get(key.lower().replace("_", "-"))) is None:
            raise TocsinError(f"{path}: {key!r} is not an option. Keys are spelt as options are.")
        if isinstance(value, dict):
            raise TocsinError(f"{path}: {key!r} takes a value or a list, not a table.")
        if parameter in repeatable and not isinstance(value, list):
            value = [value]
        # As text, a value is checked just as it is on the command line.
        context.default_map[parameter] = (
            list(map(str, value)) if isinstance(value, list) else str(value)
        )


def command(app: typer.Typer, name: str | None = None) -> Callable[[Command], Command]:
    """Register a command. A parameter whose type is a settings class becomes its options."""

    def register(function: Command) -> Command:
        declared = inspect.signature(function).parameters.values()
        groups: dict[str, Any] = {
            p.name: p.annotation for p in declared if is_dataclass(p.annotation)
        }
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in declared if p.name not in groups]
        for field in (field for group in groups.values() for field in fields(group)):
            about = field.metadata
            flag = about.get("name", field.name.replace("_", "-"))
            _KEYS[flag] = field.name
            short = [about["short"]] if "short" in about else []
            info = option(flag, about["help"], *short, show_default=about.get("shown", True))
            parameters.append(_parameter(field.name, field.type, info, field.default))
        config = option("config", "A TOML file of options.", is_eager=True, callback=_read_config)
        parameters.append(_parameter("config", Path | None, config, None))

        def call(config: None, **values: Any) -> None:
            for name, group in groups.items():
                values[name] = group(
                    **{field.name: values.pop(field.name) for field in fields(group)}
                )
            function(**values)

        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {p.name: p.annotation for p in parameters}
        app.command(name or function.__name__, help=function.__doc__)(call)
        return function

    return register


def _parameter(name: str, type: Any, info: Any, default: Any) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=default, annotation=Annotated[type, info])


def group(parent: typer.Typer, name: str, help: str) -> typer.Typer:
    child = typer.Typer(help=help, no_args_is_help=True)
    parent.add_typer(child, name=name)
    return child


Files = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE...",
        help="CSV, TSV, JSON, Parquet or xlsx, compressed or not; a folder; or '-' for stdin.",
    ),
]
Out = Annotated[Path, option("out", "The folder to write.")]
Overwrite = Annotated[bool, option("overwrite", "Replace what an earlier run wrote there.")]
Finished = Annotated[
    Path | None,
    typer.Argument(metavar="[DIR]", help="What run or export wrote. Otherwise, the stream."),
]
