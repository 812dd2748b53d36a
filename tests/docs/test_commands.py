"""The command reference is today's help, and no page shows an option that does not exist."""

import re
import runpy

from support.manual import PAGES, ROOT, blocks, code_spans

SCRIPT = runpy.run_path(str(ROOT / "pipeline" / "make_commands.py"))


def test_the_page_is_what_the_help_says():
    assert SCRIPT["PAGE"].read_text(encoding="utf-8") == SCRIPT["page"](), "Run `make docs`."


def test_the_commands_and_options_in_the_manual_exist():
    options = {}
    for context in SCRIPT["contexts"]():
        if context.parent:
            known = options.setdefault(context.command_path.split()[1], {"--help"})
            for param in context.command.params:
                known.update(param.opts, param.secondary_opts)
    shown = []
    for page in PAGES:
        scripts = [
            block.content.replace("\\\n", " ") for block in blocks(page) if block.info == "sh"
        ]
        for line in "\n".join([*scripts, *code_spans(page)]).splitlines():
            if found := re.match(r"(?:\.venv/bin/)?tooldeps ([a-z]+)([^|#]*)", line):
                words = re.sub(r"""(["']).*?\1""", "", found[2])
                shown += [
                    (found[1], each) for each in ["--help", *re.findall(r" (--[\w-]+)", words)]
                ]
    assert len(shown) > 50
    assert [pair for pair in shown if pair[1] not in options.get(pair[0], ())] == []
