import sys
import tarfile
import tomllib
import zipfile
from importlib import metadata

import grimp
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from .installing import LITTER, ROOT, build, run

INSTALLED_AS = {
    "competitions": "competitions",
    "config": "brierpatch_site",
    "scoring": "scoring",
    "templates": "competitions/templates",
}


def declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return [Requirement(line) for line in (*project["dependencies"], *project["optional-dependencies"]["s3"])]


def test_the_wheel_holds_the_source_and_nothing_else(checkout, wheel):
    tracked = run("git", "ls-files", *INSTALLED_AS, cwd=checkout).splitlines()
    expected = {f"{INSTALLED_AS[top]}/{rest}" for top, _, rest in (name.partition("/") for name in tracked)}
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == expected
    assert {name.partition("/")[0] for name in held} == {"brierpatch_site", "competitions", "scoring"}


def test_the_source_archive_holds_no_ignored_file_and_builds_the_same_wheel(checkout, wheel, tmp_path):
    with tarfile.open(build(checkout, "sdist", tmp_path / "sdist")) as archive:
        assert not [name for name in archive.getnames() if name.endswith(LITTER)]
        archive.extractall(tmp_path / "unpacked", filter="data")
    [unpacked] = (tmp_path / "unpacked").iterdir()
    with (
        zipfile.ZipFile(build(unpacked, "wheel", tmp_path / "wheel")) as rebuilt,
        zipfile.ZipFile(wheel) as first,
    ):
        assert sorted(rebuilt.namelist()) == sorted(first.namelist())


def test_every_third_party_import_is_a_declared_dependency():
    """By its own name: another package's extra may stop bringing it."""
    allowed = {canonicalize_name(requirement.name) for requirement in declared()}
    providers = metadata.packages_distributions()
    ours = {"competitions", "scoring"}  # not `config`, which has another name once installed
    graph = grimp.build_graph("config", *ours, include_external_packages=True, cache_dir=None)
    undeclared = {
        (package, importer)
        for package in filter(graph.is_module_squashed, graph.modules)
        for importer in graph.find_modules_that_directly_import(package)
        if package not in sys.stdlib_module_names
        and not allowed & set(map(canonicalize_name, providers.get(package, ())))
    }
    assert not undeclared


def test_the_tested_versions_are_within_the_declared_ranges():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = {pin.name: pin for pin in (Requirement(line) for line in lines if line and line[0] != "#")}
    assert sorted(pins) == sorted(requirement.name for requirement in declared())
    for requirement in declared():
        [pinned] = pins[requirement.name].specifier
        assert pinned.version in requirement.specifier, requirement
