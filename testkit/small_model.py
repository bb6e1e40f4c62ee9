"""A language model of random weights, made without torch, and a local stand-in for the hub that serves it."""

import hashlib
import json
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from safetensors.numpy import save_file

from testkit.paths import ROOT

_WIDTH = 32


def small_model(folder):
    """Padded to 24 MB, since the hub's client reports its progress every 10 MB."""
    folder.mkdir()
    shutil.copyfile(ROOT / "tests/released/70f56b7/home/helper/tokenizer.json", folder / "tokenizer.json")
    shape = {"hidden_size": _WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2, "rms_norm_eps": 1e-5}
    config = {"model_type": "llama", "tie_word_embeddings": True, **shape}
    (folder / "config.json").write_text(json.dumps(config))
    linears = [f"self_attn.{part}" for part in "qkvo"] + [f"mlp.{part}" for part in ("gate", "up", "down")]
    norms = ["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"]
    shapes = {"embed_tokens": (1000, _WIDTH), "padding": 6_000_000, **dict.fromkeys(norms, _WIDTH)}
    shapes |= {f"layers.0.{name}_proj": (_WIDTH, _WIDTH) for name in linears}
    random = np.random.default_rng(0)
    weights = {f"model.{name}.weight": random.random(size, np.float32) - 0.5 for name, size in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    return folder


@contextmanager
def small_hub(folder):
    """Serves `folder` under any model's name. The weights stop halfway until `finish` is set."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            file = folder / self.path.rpartition("/")[2]
            content = file.read_bytes() if file.is_file() else b""
            self.send_response(403 if hub.refusing else 200 if content else 404)
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            content = self.do_HEAD()
            self.wfile.write(content[: len(content) // 2])
            if self.path.endswith(".safetensors"):
                hub.finish.wait(120)
            self.wfile.write(content[len(content) // 2 :])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.url, hub.refusing, hub.finish = f"http://127.0.0.1:{hub.server_port}", False, threading.Event()
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        try:
            yield hub
        finally:
            hub.finish.set()
            hub.shutdown()
