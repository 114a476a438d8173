"""What `cmake --install` and CPack give, used outside the checkout."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hpl_log import Log

pytestmark = pytest.mark.release_only
TARBALL_TOOLS = Path(__file__).resolve().parents[2] / "tools/tarball"


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(build_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output_of("cmake", "--install", build_dir, "--prefix", folder)
    return folder


def options_of(stackmill, command):
    return set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", stackmill(command, "--help").stdout, re.M))


def test_the_installed_program_converts(prefix, tmp_path):
    Log().add("a.B.m").save(tmp_path / "a.hpl")
    output_of(prefix / "bin/stackmill", "report", "a.hpl", "-o", "report", cwd=tmp_path)
    assert (tmp_path / "report/profile.collapsed").read_text() == "a.B.m 1\n"


def test_the_installed_manual_has_what_it_links_to(prefix):
    links = [
        page.parent / path
        for page in (prefix / "share/doc/stackmill").rglob("*.md")
        for path in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert links and [str(link) for link in links if not link.exists()] == []


def test_the_man_page_has_every_option(stackmill, prefix):
    command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/stackmill.1"]
    page = subprocess.run(command, capture_output=True, text=True, check=True)
    assert page.stderr == ""
    for name in ("convert", "check", "record"):
        assert options_of(stackmill, name) <= set(re.findall(r"--[\w-]+", page.stdout))


def test_bash_completes_commands_options_and_choices(stackmill, prefix):
    def complete(*words):
        script = """source "$0"; COMP_WORDS=(stackmill "$@"); COMP_CWORD=$#
            _stackmill stackmill "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        completion = prefix / "share/bash-completion/completions/stackmill"
        return output_of("bash", "-c", script, completion, *words).split()

    assert complete("conv") == ["convert"]
    assert set(complete("summary", "--")) == options_of(stackmill, "summary")
    assert complete("convert", "--format", "co") == ["collapsed"]
    assert complete("convert", "pro") == []  # so bash offers files


def test_zsh_completes_an_option(prefix, tmp_path):
    script = """
        zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell "fpath+=($1); autoload compinit; compinit -u -D; stackmill() echo ran:\\$@"
        zpty -w shell $'stackmill conv\\t--signa\\t--format coll\\t'
        zpty -r shell output '*ran:conv*\n*'
        print -r -- $output"""
    folder = prefix / "share/zsh/vendor-completions"
    output = output_of("zsh", "-fc", script, "zsh", folder, cwd=tmp_path, timeout=120)
    assert "ran:convert --signatures --format collapsed" in output


def test_the_debian_package(build_dir, tmp_path):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("this is no Debian or Ubuntu")
    output_of("cpack", "--config", build_dir / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    (deb,) = tmp_path.glob("stackmill_*.deb")
    depends = output_of("dpkg-deb", "--field", deb, "Depends")
    libraries = "libcairo2 libarchive libprotobuf-c libxml2 libzstd liblzma libbz2 liblz4".split()
    assert [name for name in libraries if name not in depends] == []
    assert "-dev" not in depends
    parts = [
        "bin/stackmill",
        "man1/stackmill.1",
        "completions/stackmill",
        "_stackmill",
        "copyright",
    ]
    parts += [path.name for path in build_dir.glob("lib/stackmill/*.so")]
    parts += [f"share/java/{path.name}" for path in build_dir.glob("share/java/*.jar")]
    listing = output_of("dpkg-deb", "--contents", deb)
    assert [part for part in parts if f"/{part}\n" not in listing] == []


def test_fonts_that_come_with_the_program_replace_the_systems(stackmill, tmp_path):
    if not shutil.which("pdffonts"):
        pytest.skip("pdffonts is not installed")
    fonts = tmp_path / "share/stackmill/fonts"
    fonts.mkdir(parents=True)
    shutil.copy(TARBALL_TOOLS / "fonts.conf", fonts)
    shutil.copy("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf", fonts)
    (tmp_path / "bin").mkdir()
    program = shutil.copy(stackmill, tmp_path / "bin")
    output_of(program, "convert", "-", "-o", "a.pdf", input="a;b 1\n", cwd=tmp_path)
    assert set(re.findall(r"\+(\w+)", output_of("pdffonts", tmp_path / "a.pdf"))) == {"DejaVuSerif"}


@pytest.mark.parametrize("glibc, status", [("2.2.5", 1), ("2.100", 0)])
def test_the_check_of_the_tarballs_glibc(build_dir, glibc, status):
    command = [sys.executable, TARBALL_TOOLS / "check_glibc.py", glibc, build_dir / "bin"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == status
    assert ("stackmill needs GLIBC_2." in result.stderr) == bool(status)
