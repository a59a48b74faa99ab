"""Runs the `whenbot` command in this process."""

import io
import os
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest

from whenbot.cli.app import main


class Result(NamedTuple):
    code: int
    out: str
    err: str


def whenbot(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    with (
        patch("sys.argv", ["whenbot", *arguments]),
        patch.dict(os.environ),  # `.env` is loaded into it
        patch("signal.signal"),
        patch("gc.set_threshold"),  # or garbage piles up, until collecting it stalls some later test
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as exit,
    ):
        main()
    return Result(exit.value.code, out.buffer.getvalue().decode(), err.getvalue())
