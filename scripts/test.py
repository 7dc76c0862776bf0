"""Sets the project up and runs the tests. Arguments go to pytest."""

import sys

from environment import prepare, run

if __name__ == "__main__":
    prepare("test")
    # Tests start Python hundreds of times, and many containers set PYTHONDONTWRITEBYTECODE.
    run("-m", "compileall", "-q", "engine")
    # Tests in one file share their builds and servers, so each file stays with one worker.
    run("-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *sys.argv[1:])
