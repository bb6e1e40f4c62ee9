"""docs/school.md, command by command: from stock Ollama to a teacher's browser."""

import re
import shlex
import subprocess
import sys
from contextlib import ExitStack

import openai
import pytest
from playwright.sync_api import expect

from testkit import chat_servers
from testkit.browser import chromium
from testkit.classroom import UNMARKED
from testkit.nginx import free_port, nginx
from testkit.pasted import docx_essay
from testkit.paths import ROOT
from tests.members.servers import certificate_for_loopback
from tests.page.acts import choose, finished, follow

GUIDE = (ROOT / "docs/school.md").read_text(encoding="utf-8")


class Operator:
    """Types the guide's next command, with this test's own model, ports and address."""

    def __init__(self, wmlens, stack, changes):
        blocks = re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL)
        self.left, self.changes = "".join(blocks).splitlines(), changes
        self._wmlens, self._stack = wmlens, stack

    def own(self, text):
        return re.sub("|".join(map(re.escape, self.changes)), lambda found: str(self.changes[found[0]]), text)

    def _next(self, start):
        assert self.left[0].startswith(f"wmlens {start} ")
        return shlex.split(self.own(self.left.pop(0)))[1:]

    def run(self, start, *more):
        result = self._wmlens(*self._next(start), *more)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def leave_running(self, start):
        command = [sys.executable, "-m", "wmlens", *self._next(start)]
        chat_servers.announced(self._stack.enter_context(chat_servers.running(command, subprocess.PIPE)))


def test_a_teacher_with_only_a_browser_finds_a_pasted_answer(wmlens, home, tmp_path, monkeypatch):
    with ExitStack() as stack:
        models = chat_servers.copy_of_models("135M", tmp_path)
        ollama = stack.enter_context(chat_servers.ollama(models))
        monkeypatch.setenv("OLLAMA_HOST", ollama)
        chat_servers.create(ollama, "smollm2:135m", "FROM smollm2:135m\nPARAMETER num_thread 1")
        changes = {"smollm2:360m": "smollm2:135m", "http://127.0.0.1:11434": ollama}
        operator = Operator(wmlens, stack, changes | {"11435": free_port(), "8443": free_port()})

        operator.run("keys new")
        operator.leave_running("gateway")
        said = operator.run("keys test", "--questions", 2, "--tokens", 130)
        assert re.match(r"Marked: .*\n.* needs about \d+ words", said)

        chat_page = operator.own(re.search(r"the address `(.*?)`", GUIDE)[1])
        student = openai.OpenAI(base_url=chat_page, api_key="any", max_retries=0)
        question = [{"role": "user", "content": "Write a long essay on what makes a friendship last."}]
        asked = {"model": student.models.list().data[0].id, "messages": question, "temperature": 0}
        answer = student.chat.completions.create(**asked, max_tokens=220).choices[0].message.content
        essays = {"Ada.docx": docx_essay(answer, UNMARKED), "Ben.docx": docx_essay("", UNMARKED)}

        operator.leave_running("serve")
        proxy = nginx(operator.changes["8443"], tmp_path, *certificate_for_loopback(tmp_path))
        operator.changes["https://lens.example.org"] = f"https://127.0.0.1:{stack.enter_context(proxy)}"
        link = operator.run("members add").strip()

        page = stack.enter_context(chromium()).new_page(ignore_https_errors=True)
        page.goto(link)
        choose(page, "Choose files", essays)
        verdicts = {name: verdict for name, verdict, _ in finished(page)}
        assert verdicts["Ada"].startswith("Mark found") and verdicts["Ben"].startswith("No mark found")
        follow(page, "Ada")
        expect(page.locator(".wm-document mark").first).to_be_visible()
        highlighted = " ".join(page.locator(".wm-document mark").all_inner_texts()).split()
        assert sum(word in answer for word in highlighted) > 0.7 * len(highlighted) > 25

        operator.run("keys retire")
        with pytest.raises(openai.InternalServerError, match="retired"):
            student.chat.completions.create(**asked)
        (tmp_path / "Ada.docx").write_bytes(essays["Ada.docx"])
        assert '"verdict":"found"' in wmlens("check", "--json", tmp_path / "Ada.docx").stdout.replace(" ", "")
        operator.run("members revoke")
        page.reload()
        expect(page.get_by_text("new link").first).to_be_visible()
        assert not operator.left
