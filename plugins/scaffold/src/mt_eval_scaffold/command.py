"""`mt-eval new`."""

import re
import shlex
from importlib.util import find_spec
from pathlib import Path
from string import Template

import click

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, write_text
from mt_eval_harness.installation import install_command, offered
from mt_eval_harness.terminal import echo

_TEMPLATES = Path(__file__).with_name("templates")
_RUN = "mt-eval run --corpus axolotl-azz-dev"
_USES = {
    "method": f"{_RUN} --method $name",
    "stage": f"{_RUN} --method learned-lexicon --with $name",
    "metric": f"{_RUN} --method copy-source --metrics default,$name",
    "exporter": "mt-eval export --exporter $name --report LOG",
}


@click.command()
@click.argument("place", metavar="NAME")
@click.option(
    "--kind",
    type=click.Choice(list(_USES)),
    default="method",
    show_default=True,
    help="What the plugin offers.",
)
def new(place: str, kind: str) -> None:
    """Write a plugin's package in the new folder NAME, ready to install, run and test.

    \b
    Example:
      mt-eval new my-method --kind method
    """
    folder = expanded(place)
    name = folder.name
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name) or len(name) > 40:
        raise InputError(
            f"'{name}' cannot be a plugin's name. Use up to 40 of a–z, digits and hyphens, as in "
            "my-method."
        )
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists already, and was left as it is. Choose another name.")
    module = f"mt_eval_{name.lower().replace('-', '_')}"
    # Installing it would replace or hide a package that is there.
    if name in offered(f"{kind}s") or find_spec(module) or name.lower() in ("core", "arena"):
        raise InputError(f"Something called '{name}' is installed already. Choose another name.")
    use = Template(_USES[kind]).substitute(name=name)
    title = re.sub("[-_]", "", name.title()) + kind.title()
    values = {"name": name, "module": module, "kind": kind, "Class": title, "use": use}
    files = {
        "pyproject.toml": "pyproject.toml.txt",
        "README.md": "README.md.txt",
        f"{module}.py": f"{kind}.txt",
        f"test_{module}.py": f"test_{kind}.txt",
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {folder}: {error.strerror}. Choose another place.") from None
    for file, template in files.items():
        text = Template((_TEMPLATES / template).read_text("utf-8")).substitute(values)
        write_text(folder / file, text)
    path = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder.as_posix()}")
    echo(f"Wrote {folder}. Your {kind} is in {folder / module}.py. Install, run and test it:")
    echo(f"  {install_command(__package__, 'pytest')} -e {path}\n  {use}\n  pytest {path}")
