"""Make Ctrl-C end a command promptly, whatever it is in the middle of."""

import os
import signal
import socket
import sys
import threading
import time

from rich.control import Control

INTERRUPTED = 130
_GRACE_SECONDS = 2.0


def watch() -> threading.Event:
    """Return an event that Ctrl-C sets. If the command outlasts the grace time, end the process.

    KeyboardInterrupt waits for a call into Aer or LLVM to return, and some libraries swallow it.
    Ending abruptly is safe, because studies and checkpoints survive a kill.
    """
    pressed = threading.Event()
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.fileno())

    def end_if_late() -> None:
        with sender:
            while receiver.recv(1) != bytes([signal.SIGINT]):
                pass
            pressed.set()
            time.sleep(_GRACE_SECONDS)
            if sys.stderr.isatty():  # A progress bar hides the cursor.
                os.write(sys.stderr.fileno(), f"{Control.show_cursor(True)}\n".encode())
            os._exit(INTERRUPTED)

    threading.Thread(target=end_if_late, daemon=True).start()
    return pressed
