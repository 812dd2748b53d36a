import subprocess
import sys

import tooldeps

PUBLIC = """
Call ComposioInvoker Graph McpInvoker ModelClient Outcome Plan PythonInvoker Run Runner Runs
ToolError TooldepsError ask_person build check complete_plan expand export_graph export_tools
function_graph function_schemas load_graph needs plan_request plan_tool search
"""


def test_the_public_names_are_these_and_each_is_what_it_says():
    assert tooldeps.__all__ == dir(tooldeps) == PUBLIC.split()
    assert [getattr(tooldeps, name).__name__ for name in tooldeps.__all__] == tooldeps.__all__


def test_importing_the_package_loads_nothing_else():
    code = "import sys, tooldeps; print([m for m in sys.modules if m.startswith('tooldeps.')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
