"""Grunt on a pseudo-terminal, with an emulator that shows what a person would see."""

import time

import pexpect
import pyte
import pytest

PROMPT = "grunt>"
ENTER, TAB, UP, LEFT, BACKSPACE = "\r", "\t", "\x1b[A", "\x1b[D", "\x7f"
CTRL_C, CTRL_D, CTRL_R = "\x03", "\x04", "\x12"

# Tall enough that no test scrolls, so that a row keeps its number.
ROWS, COLUMNS = 120, 120
# Only a failing test waits this long.
PATIENCE_SECONDS = 60
# Each prompt turns on bracketed paste. That tells a new prompt from one that is drawn again.
NEW_PROMPT = b"\x1b[?2004h"


class Terminal:
    def __init__(self, command, folder, environment):
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.received = b""
        self._stream = pyte.ByteStream(self.screen)
        self._has_ended = False
        self.process = pexpect.spawn(
            command[0], command[1:], cwd=folder, env=environment, dimensions=(ROWS, COLUMNS)
        )
        self.process.delaybeforesend = None

    def row(self, number):
        cells = self.screen.buffer[number]
        return "".join(cells[column].data for column in range(COLUMNS)).rstrip()

    @property
    def line(self):
        """The one with the cursor."""
        return self.row(self.screen.cursor.y)

    @property
    def text(self):
        return "\n".join(map(self.row, range(self.screen.cursor.y + 1)))

    @property
    def prompts(self):
        return self.received.count(NEW_PROMPT)

    def style_of(self, word):
        """The colour and boldness of a word on the cursor's line."""
        start = self.line.index(word)
        cells = self.screen.buffer[self.screen.cursor.y]
        (style,) = {(cells[at].fg, cells[at].bold) for at in range(start, start + len(word))}
        return style

    def type(self, keys):
        self.process.send(keys.encode())

    def wait(self, condition, what):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if self._has_ended or time.monotonic() > deadline:
                pytest.fail(f"waited in vain for {what}; the screen shows:\n{self.text}")
            try:
                received = self.process.read_nonblocking(1 << 16, timeout=0.1)
            except pexpect.TIMEOUT:
                continue
            except pexpect.EOF:
                self._has_ended = True
            else:
                self.received += received
                self._stream.feed(received)

    def wait_for_text(self, text):
        self.wait(lambda: text in self.text, repr(text))

    def wait_for_line(self, line):
        self.wait(lambda: self.line == line, f"the line {line!r}")

    def wait_for_prompt(self, earlier=0):
        self.wait(lambda: self.prompts > earlier and self.line == PROMPT, "a new prompt")

    def press(self, keys):
        """Types keys that lead to a new prompt, and gives the lines from the cursor's to that."""
        first, earlier = self.screen.cursor.y, self.prompts
        self.type(keys)
        self.wait_for_prompt(earlier)
        return [self.row(number) for number in range(first, self.screen.cursor.y)]

    def enter(self, *lines):
        """Types a statement whose lines each fit the screen, and gives the answer's lines."""
        return self.press(ENTER.join(lines) + ENTER)[len(lines) :]

    def exit_code(self):
        self.wait(lambda: self._has_ended, "the end")
        return self.process.wait()
