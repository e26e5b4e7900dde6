"""reuse_object.py BUILD COMPILER ARGUMENTS...: a compiler launcher for the tests that build closim anew.

If BUILD has compiled the same preprocessed text with the same options, its object is copied. Anything
else is compiled. ccache would miss, since the paths and the precompiled header differ between builds.
"""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path


def output_of(command: list[str]) -> str:
    return command[command.index("-o") + 1]


def unit_of(command: list[str]) -> str:
    return output_of(command).rpartition("CMakeFiles/")[2]


def essence(command: list[str], folder: str) -> tuple[list[str], bytes]:
    options = [word for word in command if word.startswith(("-O", "-f", "-g", "-m", "-std"))]
    preprocess = ["-" if word == output_of(command) else word for word in command]
    # The header that protoc writes has its own path in its assertions.
    preprocess += ["-E", "-P", "-Wno-builtin-macro-redefined", '-D__FILE__=""']
    return [command[0], *options], subprocess.check_output(preprocess, cwd=folder)


def main(build: str, command: list[str]) -> int:
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        earlier = shlex.split(entry["command"])
        if unit_of(earlier) != unit_of(command) or output_of(command).endswith(".gch"):
            continue
        if essence(earlier, entry["directory"]) == essence(command, "."):
            shutil.copyfile(Path(entry["directory"], output_of(earlier)), output_of(command))
            return 0
    return subprocess.call(command)


sys.exit(main(sys.argv[1], sys.argv[2:]))
