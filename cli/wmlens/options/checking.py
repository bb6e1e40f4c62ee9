"""From the options of a command that checks text to the service that does it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from wmlens.options.inputs import checker_for

if TYPE_CHECKING:
    from wmserver.service.checks import CheckService

no_remotes_option = click.option(
    "--no-remotes", is_flag=True, help="Send no text to the remotes that you have added. --key implies it."
)


def service_for(key_files: Sequence[str], false_alarm: float, *, helper: bool = True) -> "CheckService":
    # Imported here, because numba is slow to load and not every run needs it.
    from wmserver.service.checks import CheckService
    from wmserver.service.key_watcher import Loaded
    from wmserver.service.queues import WorkQueues
    from wmserver.service.remotes.asking import RemoteAsker

    checker = checker_for(key_files, false_alarm, helper=helper)
    return CheckService(Loaded(checker), WorkQueues(), None if key_files else RemoteAsker())
