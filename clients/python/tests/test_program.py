"""Which program the package runs, wherever an installer has put it."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import pml_player


class Finding(unittest.TestCase):
    def setUp(self):
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.site = self.top / "lib/site-packages"
        shutil.copytree(Path(pml_player.__file__).parent, self.site / "pml_player")
        self.add_program("elsewhere")

    def add_program(self, folder):
        program = self.top / folder / "pml-player"
        program.parent.mkdir(parents=True)
        program.write_text(f'#!/bin/sh\necho {folder} "$@"\nexit 3\n')
        program.chmod(0o755)
        return program

    def record(self, path):
        about = self.site / "pml_player-0.1.0.dist-info"
        about.mkdir()
        (about / "RECORD").write_text(f"pml_player/py.typed,,\n{path},sha256=a,1\n")

    def run_module(self, **settings):
        settings = {"PYTHONPATH": os.fspath(self.site), "PATH": os.fspath(self.top / "elsewhere")} | settings
        command = [sys.executable, "-m", "pml_player", "doctor"]
        outcome = subprocess.run(command, env=settings, cwd=self.top, capture_output=True, text=True, check=False)
        return outcome.returncode, (outcome.stdout + outcome.stderr).strip()

    def test_the_wheels_own_comes_before_the_path_and_after_the_variable(self):
        self.add_program("bin")
        self.record("../../bin/pml-player")
        self.assertEqual(self.run_module(), (3, "bin doctor"))
        self.assertEqual(self.run_module(PML_PLAYER=os.fspath(self.add_program("named"))), (3, "named doctor"))

    def test_an_install_into_a_target_folder_has_its_own_too(self):
        self.add_program("lib/site-packages/bin")
        self.record("../../bin/pml-player")
        self.assertEqual(self.run_module(), (3, "lib/site-packages/bin doctor"))

    def test_the_client_alone_uses_the_path(self):
        self.add_program("bin")
        self.record("pml_player/pml.py")
        self.assertEqual(self.run_module(), (3, "elsewhere doctor"))
        status, message = self.run_module(PATH=os.fspath(self.site))
        self.assertEqual(status, 1)
        self.assertIn("cannot find the program pml-player", message)
