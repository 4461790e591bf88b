"""Arguments, messages and exit codes. Only this package prints or exits."""

import sys
import traceback

from reportgen.cli.process import own_process
from reportgen.cli.streams import forgiving_streams
from reportgen.errors import MachineError, ReportgenError

BAD_INPUT, MACHINE_FAULT, INTERRUPTED = 2, 3, 130


def main() -> None:
    with forgiving_streams():
        _run_command()


def _run_command() -> None:
    try:
        with own_process():
            from reportgen.cli.commands import app

            app(prog_name="reportgen")
    except ReportgenError as error:
        _stop(str(error), BAD_INPUT)
    except MachineError as error:
        _stop(str(error), MACHINE_FAULT)
    except KeyboardInterrupt:
        _stop("interrupted", INTERRUPTED)
    except (OSError, MemoryError) as error:
        _stop(f"error: {error or 'out of memory'}", MACHINE_FAULT)
    except Exception:
        # Python's own exit code, 1, would read as a requirement that was not met.
        _stop(
            f"{traceback.format_exc()}\nerror: this is a fault in reportgen, not in your input", MACHINE_FAULT
        )


def _stop(message: str, code: int) -> None:
    print(message, file=sys.stderr)
    raise SystemExit(code)
