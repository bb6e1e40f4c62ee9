"""`python -m tests.extension.screenshots` takes the pictures of docs/browser-guide.md."""

import tempfile
import time
from pathlib import Path

from testkit.chromium import chromium
from testkit.extension_user import Account
from testkit.paths import ROOT
from testkit.sites import TITLE, document, html_of, serving_sites

_ESSAY = f"""
    <body style="margin: 1.5rem 2.5rem; font: 16px/1.5 Charter, Georgia, serif; color: #222">
    <h1 style="font-size: 1.4rem">{TITLE}</h1>{html_of()}
"""
_TOOL = """
    <body style="margin: 0; height: 100vh; display: grid; grid-template: auto 1fr / 1fr 11rem;
      font: 14px Inter, sans-serif">
    <header style="grid-column: span 2; padding: .8rem 1rem; background: #3d4450; color: white">
      Persuasive essay · Student A · 3 of 28</header>
    <iframe src="{}" style="width: 100%; height: 100%; border: 0"></iframe>
    <aside style="padding: 1rem; background: #eef0f3"><p><label>Mark<br><input size=6></label>
      <p><label>Comment<br><textarea rows=6 style="width: 95%"></textarea></label></aside>
"""


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        serving_sites() as sites,
        chromium(Account(Path(folder))) as user,
    ):

        def save(name):
            time.sleep(2)
            user.screenshot().quantize(256, dither=0).save(
                ROOT / f"docs/images/browser-{name}.png", optimize=True
            )

        tool = document(_TOOL.format(sites.add(_ESSAY, "essay.test")), title="Persuasive essay: Student A")
        user.open(sites.add(tool, "grading.test", "/class"))
        user.check()
        save("allow")
        user.allow_site()
        user.outcome()
        save("result")


if __name__ == "__main__":
    main()
