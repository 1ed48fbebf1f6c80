"""The public surface is frozen: it may grow, and nothing in surface.json may go or change.

To pin an addition, run `python tests/test_surface.py`. It changes a line that is there only
for a function that has gained keyword arguments with defaults.
"""

import ast
import configparser
import enum
import functools
import importlib
import inspect
import json
import pkgutil
import re
import shlex
import types
import typing

import attrs
import click
import pytest

import mt_eval_calls
import mt_eval_harness
from mt_eval_diagnose import diagnosis
from mt_eval_formats import po_syntax
from mt_eval_harness._cli.main import main
from mt_eval_harness._plugins.registry import KINDS, Registry
from mt_eval_harness.hooks import Hooks
from mt_eval_language_data import catalogue
from mt_eval_lemmas import grammar
from support import ROOT, load, write

PINNED = ROOT / "tests/surface.json"
CORE = "mt_eval_harness"
PLUGINS = {path.parent.name: path for path in ROOT.glob("plugins/*/src")}
PARTS_OF_CORE = ("compare", "formats", "metrics", "translate")
LIBRARY = "mt_eval_calls"
MODULES = {
    prefix + found.name: importlib.import_module(f"{package.__name__}.{found.name}")
    for package, prefix in ((mt_eval_harness, ""), (mt_eval_calls, f"{LIBRARY}."))
    for found in pkgutil.iter_modules(package.__path__)
    if not found.name.startswith("_")
} | {module.__name__: module for module in (po_syntax, grammar, diagnosis, catalogue)}
PUBLIC = {f"{name}.{each}" for name, module in MODULES.items() for each in module.__all__}


def type_text(kind):
    """The same under every Python, and wherever a class is defined."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, types.UnionType):
        return " | ".join(map(type_text, parts))
    if origin is typing.Literal:
        return f"Literal{list(parts)}"
    if origin:
        return type_text(origin) + type_text(list(parts))
    if isinstance(kind, list):
        return f"[{', '.join(map(type_text, kind))}]"
    if isinstance(kind, typing.ForwardRef):
        return kind.__forward_arg__
    words = {types.NoneType: "None", ...: "..."}
    return words.get(kind) or getattr(kind, "__name__", str(kind))


def value_text(value):
    if isinstance(value, attrs.Factory):
        return "(from self)" if value.takes_self else value_text(value.factory())
    if attrs.has(type(value)):
        return f"{type(value).__name__}(...)"
    if callable(value):
        return "(a function)"
    return repr(value.as_posix() if hasattr(value, "as_posix") else value)


class Plain(str):
    __repr__ = str.__str__


def signature(function):
    def plain(value, text):
        return value if value is inspect.Signature.empty else Plain(text(value))

    found = inspect.signature(function)
    parameters = [
        p.replace(annotation=plain(p.annotation, type_text), default=plain(p.default, value_text))
        for p in found.parameters.values()
    ]
    shown = inspect.Signature(
        parameters, return_annotation=plain(found.return_annotation, type_text)
    )
    return "async " * inspect.iscoroutinefunction(function) + str(shown)


def field_text(field):
    default = "" if field.default is attrs.NOTHING else f" = {value_text(field.default)}"
    return type_text(field.type) + default


def members(cls):
    if attrs.has(cls):
        for n, field in enumerate(f for f in attrs.fields(cls) if f.init):
            yield field.alias, field_text(field) + ("" if field.kw_only else f" (argument {n + 1})")
    else:
        annotated = inspect.get_annotations(cls).items()
        yield from ((name, type_text(kind)) for name, kind in annotated if name[0] != "_")
    if issubclass(cls, enum.Enum):
        yield from ((member.name, "member") for member in cls)
        return
    special = ["__aenter__", "__aexit__"]
    # attrs and typing write their own `__init__`, and only core builds a Context or a Protected.
    is_cores = cls.__name__ in ("Context", "Protected")
    if not (attrs.has(cls) or typing.Protocol in cls.__bases__ or is_cores):
        special.append("__init__")
    for name, member in vars(cls).items():
        if name.startswith("_") and name not in special:
            continue
        if isinstance(member, property | functools.cached_property):
            getter = member.fget if isinstance(member, property) else member.func
            yield name, type_text(inspect.signature(getter).return_annotation)
        elif isinstance(member, types.FunctionType | staticmethod | classmethod):
            yield name, signature(getattr(cls, name))


def names():
    for path in PUBLIC:
        module, name = path.rsplit(".", 1)
        value = getattr(MODULES[module], name)
        if inspect.isclass(value):
            bases = [base.__name__ for base in value.__bases__ if base is not object]
            yield path, f"class({', '.join(bases)})"
            yield from ((f"{path}.{member}", text) for member, text in members(value))
        elif typing.get_origin(value):
            yield path, type_text(value)
        elif inspect.isfunction(inspect.unwrap(value)):
            yield path, signature(value)
        else:
            yield path, type(value).__name__
            if module == "composite":
                yield from ((f"{path}[{key}]", repr(item)) for key, item in value.items())


def hooks():
    return ((name, signature(hook)) for name, hook in vars(Hooks).items() if name[0] != "_")


@functools.cache
def contexts():
    """The context of each command, by the words that call it."""

    def walk(command, path, parent):
        context = click.Context(command, parent, path.split()[-1], **command.context_settings)
        yield path, context
        if isinstance(command, click.Group):
            for each in command.list_commands(context):
                yield from walk(command.get_command(context, each), f"{path} {each}", context)

    return dict(walk(main, "mt-eval", None))


def commands():
    for path, context in contexts().items():
        yield path, "group" if isinstance(context.command, click.Group) else "command"
        arguments = 0
        for param in context.command.get_params(context):
            about = param.to_info_dict()
            words = ["switch" if about.get("is_flag") else about["type"]["param_type"].lower()]
            words += map(str, about["type"].get("choices", ()))
            words += ["repeatable"] * (param.multiple or param.nargs == -1)
            words += ["required"] * param.required
            if about["default"] not in (None, False, ()):
                words.append(f"= {value_text(about['default'])}")
            if isinstance(param, click.Argument):
                arguments += 1
                yield f"{path} (argument {arguments})", " ".join(words)
            else:
                for flag in (*param.opts, *param.secondary_opts):
                    yield f"{path} {flag}", " ".join(words)


def components():
    for plugin in Registry().plugins:
        if plugin.name not in ("core", *PLUGINS):
            continue
        assert plugin.error is None
        for part in plugin.components:
            if part.kind in ("helpers", "checks"):
                continue
            yield (path := f"{part.kind} {part.name}"), plugin.name
            options = part.options_class
            for field in attrs.fields(attrs.resolve_types(options)) if options else ():
                flag = field.metadata.get("flag")
                yield f"{path}.{field.name}", field_text(field) + (f" ({flag})" if flag else "")


PARTS = {part.__name__: part for part in (names, hooks, commands, components)}


def has_grown(was, now):
    """Whether a flag only became repeatable, or a signature only gained keywords with defaults."""
    if now == f"{was} repeatable":
        return True
    head, arrow, result = was.rpartition(") -> ")
    added = rf"{re.escape(head)}{'' if '*' in head else r', [*]'}(, \w+: [^,=]+ = [^,]+)+"
    return bool(arrow and re.fullmatch(added + re.escape(arrow + result), now or ""))


@pytest.mark.parametrize("part", PARTS)
def test_nothing_pinned_is_gone_or_changed(part):
    now = dict(PARTS[part]())
    broken = [
        f"{key}: was {was}, and is {now.get(key, 'gone')}"
        for key, was in load(PINNED)[part].items()
        if now.get(key) != was
    ]
    assert not broken, "This breaks the public surface:\n" + "\n".join(broken)


@pytest.mark.parametrize("part", PARTS)
def test_additions_are_pinned(part):
    new = sorted(dict(PARTS[part]()).keys() - load(PINNED)[part].keys())
    assert not new, f"New: {new}. To keep it for good, run `python tests/test_surface.py`."


def test_the_docs_list_exactly_the_public_names_and_hooks():
    api, page = ((ROOT / "docs" / name).read_text("utf-8") for name in ("api.md", "hooks.md"))
    section = api.partition("\n### For users and plugin authors")[2].partition("\n## ")[0]
    listed = set(re.findall(r"^\| `([\w.]+)` \|", section, re.MULTILINE))
    for module, own in re.findall(r"^- `([\w.]+)`:(.*(?:\n  .*)*)", section, re.MULTILINE):
        listed |= {f"{module}.{name}" for name in re.findall(r"`(\w+)`", own)}
    assert listed == PUBLIC
    assert set(re.findall(r"^\| `mt_eval_(\w+)` \|", page, re.MULTILINE)) == set(KINDS)


def used(folder):
    """Each file with the dotted names that it imports, or takes from a module of core."""
    files = sorted(folder.rglob("*.py"))
    assert files
    for file in files:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
        imported = []
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imported += [(a.asname or a.name, prefix + a.name) for a in node.names]
        yield from ((file, name) for _, name in imported)
        modules = {k: name for k, name in imported if name in {f"{CORE}.{m}" for m in MODULES}}
        for node in nodes:
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) in modules:
                yield file, f"{modules[ast.unparse(node.value)]}.{node.attr}"


def owner(name):
    """The folder of the distribution that a dotted name is in."""
    top, second, *_ = f"{name}.".split(".")
    found = ROOT.glob(f"plugins/*/src/{f'{CORE}/{second}' if top == CORE else top}")
    return next((path.relative_to(ROOT).parts[1] for path in found), "core")


@pytest.mark.parametrize("plugin", [*sorted(PLUGINS), "examples"])
def test_plugins_use_only_the_public_names_of_what_they_declare(plugin):
    public = {n if n.startswith("mt_eval_") else f"{CORE}.{n}" for n in (*PUBLIC, *MODULES)}
    folder = PLUGINS.get(plugin, ROOT / plugin)
    declared = (folder.parent / "pyproject.toml").read_text() if plugin in PLUGINS else None
    ours = {
        name for _, name in used(folder) if name.startswith("mt_eval_") and owner(name) != plugin
    }
    assert not [n for n in ours if declared and f'"mt-eval-{owner(n)}==' not in declared]
    assert plugin in PARTS_OF_CORE or ours <= public | {"mt_eval_hf_model.training.Training"}


def test_the_import_rules_cover_every_package():
    rules = configparser.ConfigParser()
    rules.read(ROOT / ".ci/importlinter.ini")
    packages = {path.name for path in ROOT.glob("plugins/*/src/mt_eval_*")}
    assert set(rules["importlinter"]["root_packages"].split()) == packages
    modules = pkgutil.iter_modules([str(ROOT / "core/src" / CORE)])
    private = {f"{CORE}.{found.name}" for found in modules if re.match("_[^_]", found.name)}
    assert set(rules["importlinter:contract:doors"]["forbidden_modules"].split()) == private


def test_core_stays_small():
    assert sum(len(path.read_bytes().splitlines()) for path in ROOT.glob("core/**/*.py")) <= 9000


def test_every_help_has_an_example_that_parses():
    for path, context in contexts().items():
        text = context.command.get_help(context)
        block = re.search(r"^ *Examples?:\n(.+?)(\n *\n|\Z)", text, re.DOTALL | re.MULTILINE)
        assert block, f"`{path} --help` has no example"
        for line in block[1].replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            called = max((p for p in contexts() if p.split() == words[: len(p.split())]), key=len)
            assert called.startswith(path), line
            target = contexts()[called]
            assert not isinstance(target.command, click.Group), f"no such command: {line}"
            # Only the parser, which refuses unknown flags: the files of an example do not exist.
            _, extra, _ = target.command.make_parser(target).parse_args(
                words[len(called.split()) :]
            )
            assert not extra, line


if __name__ == "__main__":
    old = load(PINNED)
    pins = {name: dict(part()) for name, part in PARTS.items()}
    for name, now in pins.items():
        now |= {key: was for key, was in old[name].items() if not has_grown(was, now.get(key))}
    write(PINNED, json.dumps(pins, indent=1, sort_keys=True, ensure_ascii=False) + "\n")
