"""Scripts and modules run as they do under plain Python."""

import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from check.pieces import SETUP, STALE_LOOP, places

INTROSPECTION = """
import pickle, sys
import __main__
import sibling

class Config: ...

print(__name__, __file__, __package__, __spec__ and __spec__.name, __main__.Config is Config, sorted(globals()))
print(sys.argv, sys.path, sibling.VALUE, type(pickle.loads(pickle.dumps(Config()))), "torch" in sys.modules)
"""


@pytest.mark.parametrize("program", [["code/train.py"], ["-m", "code_package.train"], ["-m", "code_package"]])
def test_main_arguments_and_path_are_those_of_plain_python(project, program):
    for name in ("code/train.py", "code_package/train.py", "code_package/__main__.py"):
        project.write(name, INTROSPECTION)
    project.write("code_package/__init__.py", "")
    project.write("code/sibling.py", "VALUE = 'beside the script'")
    project.write("sibling.py", "VALUE = 'in the working folder'")
    arguments = [*program, "--full", "-h", "--format", "x y", "--", "-m"]
    plain, checked = project.python(*arguments), project.cli("check", *arguments)
    assert plain.returncode == 0, plain.stderr
    assert checked.stdout.startswith(plain.stdout), checked.stderr


@pytest.mark.parametrize(
    "source",
    [
        "\ufeffprint('é')\r\nprint(2)\r\n".encode(),
        "# coding: latin-1\nprint('é')\nprint(2)".encode("latin-1"),
    ],
)
def test_encodings_and_line_endings(project, capfd, source):
    (project.root / "train.py").write_bytes(source)
    assert project.check().report.crash is None
    assert capfd.readouterr().out == "é\n2\n"


def test_another_environment_needs_only_torch_and_findings_point_into_siblings(project, tmp_path, monkeypatch, capfd):
    venv.create(tmp_path / "env")
    packages = next((tmp_path / "env").rglob("site-packages"))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not entry.name.lower().startswith(("secondbatch", "_secondbatch", "_editable", "rich", "typer", "psutil")):
            (packages / entry.name).symlink_to(entry)
    monkeypatch.delenv("PYTHONPATH")
    engine = project.write("engine.py", SETUP, STALE_LOOP)
    project.write("train.py", "import sys\nprint(sys.prefix)\nimport engine\n")
    outcome = project.check(python=str(tmp_path / "env" / "bin" / Path(sys.executable).name))
    assert capfd.readouterr().out.startswith(str(tmp_path / "env"))
    assert places(outcome) == [("stale-gradients", project.line_of("engine.py", "backward"))]
    assert outcome.report.findings[0].file == str(engine)


def test_a_subprocess_keeps_its_own_sitecustomize_and_path(project, monkeypatch, capfd):
    project.write("site/sitecustomize.py", "import builtins\nbuiltins.MARK = 'mine'\n")
    monkeypatch.setenv("PYTHONPATH", str(project.root / "site"))
    project.write("child.py", "import sys\nprint(MARK, sys.path)\n")
    project.write("train.py", "import subprocess, sys\nsubprocess.run([sys.executable, 'child.py'], check=True)\n")
    project.check()
    assert capfd.readouterr().out == project.python("train.py").stdout != ""


def test_compiled_model(project):
    project.write("train.py", SETUP, "model = torch.compile(model, backend='aot_eager')\n", STALE_LOOP)
    assert places(project.check()) == [("stale-gradients", project.line_of("train.py", "backward"))]


def test_a_library_installed_beside_the_script_is_not_the_users_code(project):
    project.write("fitter-1.0.dist-info/RECORD", "fitter/__init__.py,sha256=x,1\n")
    project.write(
        "fitter/__init__.py",
        """
        def fit(model, optimizer, loader, criterion):
            for x, y in loader:
                criterion(model(x), y).backward()
                optimizer.step()
        """,
    )
    project.write("train.py", SETUP, "from fitter import fit\nfit(model, optimizer, train_loader, F.cross_entropy)\n")
    outcome = project.check()
    assert places(outcome) == [("stale-gradients", project.line_of("train.py", "fit(model"))]
    assert Path(outcome.report.findings[0].file).name == "train.py"
