"""The examples of the tutorial and the language reference run, and print what the pages show."""

import doctest
import re
from pathlib import Path

import pytest
from support.paths import ROOT

DOCS = ROOT / "docs"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", ["tutorial.md", "language.md", "functions.md", "gradients.md", "../README.md"]
)
def test_the_examples_of_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS, verbose=False)
    names = {}
    for language, text in BLOCK.findall((DOCS / page).read_text(encoding="utf-8")):
        if language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page, page, 0)
            runner.run(test, clear_globs=False)
            names = test.globs
        elif language == "python":  # a decorated function needs its source in a file
            path = Path(f"block{len(names)}.py").absolute()
            path.write_text(text, encoding="utf-8")
            exec(compile(text, path, "exec"), names)
        elif language in ("yaml", "c"):  # its first line is a comment that names the file
            Path(text.split()[1]).write_text(text, encoding="utf-8")
    assert runner.tries > 5
    assert runner.failures == 0


@pytest.mark.parametrize("page", ["tensors.md", "ecosystem.md", "torch.md"])
def test_the_assertions_of_a_page(page):
    if page == "torch.md":
        pytest.importorskip("torch")
    blocks = BLOCK.findall((DOCS / page).read_text(encoding="utf-8"))
    program = "".join(text for language, text in blocks if language == "python")
    assert program.count("assert ") >= 5
    exec(program, {})
