import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from testkit.daemon import home_with_keys, serving, wait_for
from testkit.small_model import small_hub, small_model
from wmcore.errors import WmlensError
from wmcore.helper import store
from wmcore.helper.model import attached, installed


def without_torch(*arguments):
    script = (
        "import sys; sys.modules.update(torch=None, transformers=None); from wmlens.main import main; main()"
    )
    command = [sys.executable, "-c", script, "helper", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_school_hands_the_helper_on(home, helper_folder, tmp_path, wmlens):
    assert installed() is None
    assert without_torch("install", "--from", helper_folder).returncode == 0
    assert json.loads(wmlens("helper", "status", "--json").stdout)["model"].endswith("135M-Instruct")
    assert without_torch("save", tmp_path / "stick").returncode == 0
    assert "already exists" in wmlens("helper", "save", tmp_path / "stick").stderr
    assert wmlens("helper", "remove").returncode == 0
    assert wmlens("helper", "status").returncode == 1
    assert without_torch("install", "--from", tmp_path / "stick").returncode == 0
    assert installed().read(np.arange(5))[0].shape == (5,)


def test_a_model_is_attached_to_one_key_without_torch(home, tmp_path, wmlens):
    model = small_model(tmp_path / "tutor-model")
    assert wmlens("keys", "add", "examples/key.json").returncode == 0
    stamps = [store.stamp()]
    for flags, is_writer in ([], False), (["--writer"], True):
        result = without_torch("install", "--model", model, "--key", "example-tutor", *flags)
        assert result.returncode == 0, result.stderr
        assert attached("example-tutor").is_writer == is_writer
        stamps.append(store.stamp())
    assert len(set(stamps)) == 3
    assert installed() is None and attached("another") is None
    (shown,) = json.loads(wmlens("helper", "status", "--json").stdout)["attached"]
    assert (shown["key"], shown["model"]) == ("example-tutor", "tutor-model")
    assert "no key named" in without_torch("install", "--model", model, "--key", "another").stderr
    assert wmlens("helper", "remove", "--key", "example-tutor").returncode == 0
    assert store.stamp() == stamps[0]


def test_the_daemon_installs_it_from_the_hub_and_says_how_far_it_is(tmp_path):
    with small_hub(small_model(tmp_path / "model")) as hub:
        hub_only = {
            "HF_ENDPOINT": hub.url,
            "HF_HUB_CACHE": str(tmp_path / "empty"),
            "HF_HUB_DISABLE_XET": "1",
        }
        with serving(home_with_keys(tmp_path / "home"), **hub_only) as daemon:

            def state_once(condition):
                def met():
                    state = daemon.call("GET", "/v1/helper")
                    return condition(state) and state

                return wait_for(met, 120)

            assert daemon.call("GET", "/v1/helper")["state"] == "absent"
            before = daemon.call("POST", "/v1/basis", {})["keys"]
            hub.refusing = True
            daemon.call("POST", "/v1/helper/install")
            failed = state_once(lambda state: state["error"])
            assert failed["state"] == "absent" and "could not be downloaded" in failed["error"]["cause"]

            hub.refusing = False
            for _ in range(2):
                assert daemon.call("POST", "/v1/helper/install")["state"] == "installing"
            halfway = state_once(lambda state: state["fraction"])
            assert (halfway["stage"], halfway["error"]) == ("Downloading the model", None)
            hub.finish.set()
            assert state_once(lambda state: state["state"] != "installing")["state"] == "installed"
            assert daemon.call("POST", "/v1/basis", {})["keys"] != before
            assert not list(daemon.home.glob(".helper-*"))

            cut_short(daemon.home / "helper")
            assert daemon.call("GET", "/v1/helper")["state"] == "damaged"


def cut_short(folder):
    (folder / "weights.bin").write_bytes(b"half")


def edited(change):
    def damage(folder):
        manifest = json.loads((folder / "helper.json").read_text())
        change(manifest)
        (folder / "helper.json").write_text(json.dumps(manifest))

    return damage


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (cut_short, "weights.bin is not as it was exported"),
        (lambda folder: (folder / "helper.json").unlink(), "not an exported helper"),
        (edited(lambda manifest: manifest.update(format=3)), "has format 3"),
        (edited(lambda manifest: manifest["probe"]["ids"].reverse()), "disagrees with the original"),
    ],
)
def test_a_bad_folder_leaves_the_working_helper(damage, cause, home, helper_folder, tmp_path, wmlens):
    shutil.copytree(helper_folder, home / "helper")
    damage(shutil.copytree(helper_folder, tmp_path / "bad"))
    result = wmlens("helper", "install", "--from", tmp_path / "bad")
    assert result.returncode == 2
    assert cause in result.stderr
    assert (home / "helper/helper.json").read_bytes() == (helper_folder / "helper.json").read_bytes()
    assert sorted(path.name for path in home.iterdir()) == ["cache", "helper"]


def test_a_damaged_install_is_an_error_when_used(home, helper_folder):
    cut_short(shutil.copytree(helper_folder, home / "helper"))
    helper = installed()
    with pytest.raises(WmlensError, match="is damaged"):
        helper.read(np.arange(5))
