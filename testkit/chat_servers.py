"""Real Ollama and llama-server with SmolLM2, and the gateway in front of them. Each listens on a free loopback port."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock
from huggingface_hub import snapshot_download

from testkit.nginx import free_port
from testkit.paths import ROOT

OLLAMA = ROOT / ".tools/ollama/bin/ollama"
LLAMA_SERVER = ROOT / ".tools/llama.cpp/bin/llama-server"
MODELS = ROOT / ".tools/ollama-models"

CHATML = """{{- range $i, $_ := .Messages }}{{ $last := eq (len (slice $.Messages $i)) 1 }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if not (and $last (eq .Role "assistant")) }}<|im_end|>
{{ if $last }}<|im_start|>assistant
{{ end }}{{ end }}{{ end }}"""


def hub_name(size: str) -> str:
    return f"HuggingFaceTB/SmolLM2-{size}-Instruct"


@contextmanager
def running(
    command: Sequence[object], output: int = subprocess.DEVNULL, **env: str
) -> Iterator["subprocess.Popen[str]"]:
    """The process and its children end with the block."""
    words = list(map(str, command))
    with subprocess.Popen(
        words, env=os.environ | env, stdout=output, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for each in (*psutil.Process(process.pid).children(recursive=True), process):
                    with suppress(psutil.NoSuchProcess):
                        each.kill()


def wait_for(url: str, process: "subprocess.Popen[str]") -> None:
    while process.poll() is None:
        with suppress(OSError), urllib.request.urlopen(url, timeout=30):
            return
        time.sleep(0.1)
    raise RuntimeError(f"{process.args!r} ended with status {process.returncode}")


@contextmanager
def ollama(models: Path = MODELS) -> Iterator[str]:
    url = f"http://127.0.0.1:{free_port()}"
    settings = {
        "OLLAMA_HOST": url,
        "OLLAMA_MODELS": str(models),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",
    }
    with (
        tempfile.TemporaryDirectory() as home,
        running([OLLAMA, "serve"], subprocess.DEVNULL, HOME=home, **settings) as process,
    ):
        wait_for(url, process)
        yield url


def create(url: str, name: str, modelfile: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Modelfile").write_text(modelfile)
        command = [str(OLLAMA), "create", name]
        subprocess.run(
            command, cwd=folder, env=os.environ | {"OLLAMA_HOST": url}, check=True, capture_output=True
        )


def _manifest(size: str) -> str:
    return f"manifests/registry.ollama.ai/library/smollm2/{size.lower()}"


def gguf(size: str) -> Path:
    """Imports the model into Ollama, once, as `smollm2:SIZE`, and returns the file that Ollama made of it."""
    MODELS.mkdir(parents=True, exist_ok=True)
    manifest = MODELS / _manifest(size)
    with FileLock(MODELS / f"{size}.lock"):
        if not manifest.exists():
            files = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
            snapshot = Path(snapshot_download(hub_name(size), allow_patterns=files))
            with ollama() as url, tempfile.TemporaryDirectory() as folder:
                for name in files:  # Ollama does not follow the cache's links.
                    shutil.copyfile(snapshot / name, Path(folder, name))
                create(
                    url,
                    f"smollm2:{size.lower()}",
                    f'FROM {folder}\nTEMPLATE """{CHATML}"""\nPARAMETER stop <|im_end|>',
                )
    (digest,) = re.findall(r'image\.model","digest":"sha256:(\w+)', manifest.read_text())
    return MODELS / f"blobs/sha256-{digest}"


def copy_of_models(size: str, folder: Path) -> Path:
    """A new model folder for Ollama, with this one model, to which a test can add its own."""
    gguf(size)
    copy = Path(tempfile.mkdtemp(dir=folder))
    (copy / _manifest(size)).parent.mkdir(parents=True)
    (copy / "blobs").mkdir()
    for digest in re.findall(
        r"sha256:(\w+)", shutil.copyfile(MODELS / _manifest(size), copy / _manifest(size)).read_text()
    ):
        shutil.copyfile(MODELS / f"blobs/sha256-{digest}", copy / f"blobs/sha256-{digest}")
    return copy


def quantized(size: str) -> Path:
    """In 8 bits. conda-forge's llama.cpp uses no AVX, and is five times slower on the imported file."""
    source, target = gguf(size), MODELS / f"smollm2-{size.lower()}-q8.gguf"
    with FileLock(MODELS / f"{size}.lock"):
        if not target.exists():
            draft = target.with_suffix(".draft")
            subprocess.run(
                [LLAMA_SERVER.with_name("llama-quantize"), source, draft, "Q8_0"],
                check=True,
                capture_output=True,
            )
            draft.rename(target)
    return target


@contextmanager
def llama_server(size: str, *options: object) -> Iterator[str]:
    port = free_port()
    command = [
        LLAMA_SERVER,
        "--model",
        quantized(size),
        "--port",
        port,
        "--chat-template",
        "chatml",
        *options,
    ]
    with running(command) as process:
        wait_for(f"http://127.0.0.1:{port}/health", process)
        yield f"http://127.0.0.1:{port}"


def announced(process: "subprocess.Popen[str]") -> str:
    """The address that one of our servers says it listens on."""
    said = ""
    for line in process.stdout or ():
        said += line
        if found := re.search(r"on (http://[\d.]+:\d+)", line):
            return found[1]
    raise RuntimeError(said)


@contextmanager
def gateway(key: object, upstream: str, *options: object, **env: str) -> Iterator[str]:
    command = [
        sys.executable,
        "-m",
        "wmlens",
        "gateway",
        "--key",
        key,
        "--upstream",
        upstream,
        "--port",
        0,
        *options,
    ]
    with running(command, subprocess.PIPE, **env) as process:
        yield announced(process)
