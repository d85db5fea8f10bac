"""Running a program on a terminal."""

import os
import subprocess

END = b"<end of the output>"


def on_terminal(command, typed=None, **options):
    """Gives the exit code and all that was shown on standard error. Standard input is the terminal
    only if something is `typed`.

    A terminal passes text on in pieces, some of them after the program has ended, so it is read up
    to a mark that is written last."""
    ours, theirs = os.openpty()
    with open(ours, "r+b", 0) as keyboard, open(theirs, "r+b", 0) as terminal:
        keyboard.write(typed or b"")
        stdin = subprocess.DEVNULL if typed is None else terminal
        done = subprocess.run(command, stdin=stdin, stderr=terminal, timeout=600, **options)
        terminal.write(END)
        shown = b""
        while END not in shown:
            shown += keyboard.read(4096)
    return done.returncode, shown.replace(END, b"").decode()
