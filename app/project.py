"""The library API. The CLI, the MCP server and the dashboard all go through it."""

from collections.abc import Callable

from omni_memory.api.binding import Binding
from omni_memory.api.branching import Branching
from omni_memory.api.building import Building
from omni_memory.api.capturing import Capturing
from omni_memory.api.code import Code
from omni_memory.api.continuity import Continuity
from omni_memory.api.coordination import Coordination
from omni_memory.api.curating import Curating
from omni_memory.api.entities import Entities
from omni_memory.api.inspecting import Inspecting
from omni_memory.api.searching import Searching
from omni_memory.api.sources import Sources
from omni_memory.api.transfer import Transfer
from omni_memory.api.upkeep import Upkeep
from omni_memory.api.writing import Writing


class Project(
    Building,
    Inspecting,
    Writing,
    Transfer,
    Searching,
    Curating,
    Code,
    Sources,
    Capturing,
    Branching,
    Upkeep,
    Binding,
    Continuity,
    Coordination,
    Entities,
):
    """The memory of the repository that holds `path`. Every command is a method.

    It keeps nothing open between calls, so it always sees the latest writes and builds. Expected
    failures raise `OmniError`.
    """

    def ui(self, port: int = 0, listening: Callable[[str], None] = print) -> None:
        """Serve the dashboard until interrupted. `listening` is given its full address."""
        from omni_memory.dashboard.server import serve

        serve(self, port, listening)
