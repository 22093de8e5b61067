"""The host gives the last line of the log as the reason for a crash."""

import os
import traceback
from collections.abc import Callable
from functools import wraps

from componentize_py_types import Err
from wit_world.imports import host


def explain_crashes[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Ends the log with the exception and its place, where the runtime would end it with a hint."""

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except Err:
            raise
        except Exception as error:
            traceback.print_exc()
            place = traceback.extract_tb(error.__traceback__)[-1]
            host.log(f"{error!r} at {os.path.basename(place.filename)}:{place.lineno}")
            os.abort()

    return guarded
