"""Which tools are measured."""

import shutil
from argparse import Namespace

from harness.programs import Programs
from tools.eztrace import EZTrace
from tools.mpip import MpiP
from tools.scorep import ScorePProfile, ScorePTrace
from tools.tau import TauOtf2, TauProfile, TauTrace
from tools.taut import Taut
from tools.tool import Tool

NAMES = ["taut-profile", "taut-default", "mpip", "scorep-profile",
         "scorep-trace", "eztrace", "tau-profile", "tau-otf2", "tau-trace"]


def find_tools(options: Namespace, programs: Programs) -> list[Tool]:
    """Those that are installed and that --tools does not leave out."""
    tools: list[Tool] = [Taut(options.taut, "profile"),
                         Taut(options.taut, "default")]
    if options.mpip:
        tools.append(MpiP(options.mpip))
    if options.scorep:
        tools += [ScorePProfile(options.scorep, programs),
                  ScorePTrace(options.scorep, programs)]
    if shutil.which("eztrace"):
        tools.append(EZTrace(programs))
    if options.tau:
        tools += [TauProfile(options.tau), TauOtf2(options.tau, programs),
                  TauTrace(options.tau)]
    return [tool for tool in tools
            if any(selects(word, tool.name) for word in options.tools)]


def selects(word: str, name: str) -> bool:
    """`tau` selects `tau-profile` and `tau-trace`, but not `taut-profile`."""
    return word in (name, name.partition("-")[0])
