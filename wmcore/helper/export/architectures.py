"""The families of models that can be exported, each written once, from the start token to the logits."""

from typing import Any

import numpy as np

from wmcore.arrays import Array
from wmcore.helper.export.checkpoint import CannotExport, Checkpoint
from wmcore.helper.export.layers import Layers, Linear, Norm, Value
from wmcore.helper.manifest import BLOCK

_LLAMA_TYPES = ("llama", "mistral", "qwen2", "qwen3")
TYPES = (*_LLAMA_TYPES, "gpt2")
_FOLLOWED: dict[str, tuple[Any, ...]] = {
    "hidden_act": ("silu",),
    "activation_function": ("gelu_new", "gelu_pytorch_tanh"),
    "scale_attn_weights": (True,),
    "scale_attn_by_inverse_layer_idx": (False,),
    "partial_rotary_factor": (1,),
    "rope_type": ("default", "dynamic", "linear", "llama3"),
}
"""Settings that change a model's arithmetic, with the values that the code below follows."""


def check_supported(model: Checkpoint) -> None:
    """The configuration tells, so no weights need be downloaded to find out."""
    config = model.config | _rotary_settings(model.config)
    if (kind := config.get("model_type")) not in TYPES:
        raise CannotExport(
            model.name, f"it is a {kind} model", f"Choose one of these types: {', '.join(TYPES)}."
        )
    if config.get("quantization_config"):
        raise CannotExport(model.name, "it is already quantised", "Name the model that it was made from.")
    for setting, followed in _FOLLOWED.items():
        if config.get(setting) not in (None, *followed):
            raise CannotExport(model.name, f"its {setting} of {config[setting]} is not supported")
    if config.get("use_sliding_window", True) and (config.get("sliding_window") or BLOCK) < BLOCK:
        raise CannotExport(model.name, f"its sliding_window is shorter than {BLOCK} tokens")


def logits(model: Checkpoint, layers: Layers[Value]) -> Value:
    try:
        return (_llama if model.config["model_type"] in _LLAMA_TYPES else _gpt2)(model, layers)
    except KeyError as error:
        raise CannotExport(model.name, f"its configuration lacks {error}") from error
    except (ValueError, IndexError) as error:
        raise CannotExport(
            model.name, "its weights, configuration and tokenizer do not fit together"
        ) from error


def _llama(model: Checkpoint, layers: Layers[Value]) -> Value:
    config = model.config
    heads = config["num_attention_heads"]
    key_heads = config.get("num_key_value_heads") or heads
    angles = _rotary_angles(config, config.get("head_dim") or config["hidden_size"] // heads)

    def linear(name: str) -> Linear:
        return Linear(name, model[f"{name}.weight"].T, model.find(f"{name}.bias"))

    def norm(name: str) -> Norm:
        return Norm(model[f"{name}.weight"], config["rms_norm_eps"])

    x = layers.embed(model["embed_tokens.weight"])
    for number in range(config["num_hidden_layers"]):
        layer = f"layers.{number}"
        query, key, value = (linear(f"{layer}.self_attn.{part}_proj") for part in "qkv")
        q, k, v = layers.linears(x, query, key, value, norm=norm(f"{layer}.input_layernorm"))
        q_norm, k_norm = (
            norm(f"{layer}.self_attn.{part}_norm") if config["model_type"] == "qwen3" else None
            for part in "qk"
        )
        q = layers.rotate(q, heads, angles, q_norm)
        k = layers.rotate(layers.keep_start(k, key), key_heads, angles, k_norm)
        mixed = layers.attend(q, k, layers.keep_start(v, value), heads, key_heads)
        x = layers.add(x, *layers.linears(mixed, linear(f"{layer}.self_attn.o_proj")))
        widening = linear(f"{layer}.mlp.gate_proj"), linear(f"{layer}.mlp.up_proj")
        inner = layers.gate(*layers.linears(x, *widening, norm=norm(f"{layer}.post_attention_layernorm")))
        x = layers.add(x, *layers.linears(inner, linear(f"{layer}.mlp.down_proj")))
    head = "embed_tokens" if config.get("tie_word_embeddings") else "lm_head"
    return layers.logits(x, linear(head), norm("norm"))


def _gpt2(model: Checkpoint, layers: Layers[Value]) -> Value:
    config = model.config

    def linears(name: str, parts: int = 1) -> list[Linear]:
        weights, biases = (np.split(model[f"{name}.{kind}"], parts, axis=-1) for kind in ("weight", "bias"))
        return [Linear(f"{name}.{part}", weights[part], biases[part]) for part in range(parts)]

    def norm(name: str) -> Norm:
        return Norm(model[f"{name}.weight"], config["layer_norm_epsilon"], model[f"{name}.bias"])

    x = layers.embed(model["wte.weight"], model["wpe.weight"][:BLOCK])
    for number in range(config["n_layer"]):
        layer = f"h.{number}"
        query, key, value = linears(f"{layer}.attn.c_attn", 3)
        q, k, v = layers.linears(x, query, key, value, norm=norm(f"{layer}.ln_1"))
        k, v = layers.keep_start(k, key), layers.keep_start(v, value)
        mixed = layers.attend(q, k, v, config["n_head"], config["n_head"])
        x = layers.add(x, *layers.linears(mixed, *linears(f"{layer}.attn.c_proj")))
        inner = layers.gelu(*layers.linears(x, *linears(f"{layer}.mlp.c_fc"), norm=norm(f"{layer}.ln_2")))
        x = layers.add(x, *layers.linears(inner, *linears(f"{layer}.mlp.c_proj")))
    head = "wte" if config.get("tie_word_embeddings", True) else "lm_head"
    return layers.logits(x, Linear(head, model[f"{head}.weight"].T), norm("ln_f"))


def _rotary_settings(config: dict[str, Any]) -> dict[str, Any]:
    """transformers 5 keeps them together in `rope_parameters`. Earlier versions had `rope_theta` apart."""
    given = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return {"rope_theta": config.get("rope_theta", 1e4), "rope_type": given.get("type", "default"), **given}


def _rotary_angles(config: dict[str, Any], head_width: int) -> Array:
    """Dynamic scaling sets in only beyond the length that a model was trained on, so a block never meets it."""
    rope = _rotary_settings(config)
    speeds = float(rope["rope_theta"]) ** -(np.arange(0, head_width, 2) / head_width)
    if rope["rope_type"] == "linear":
        speeds /= rope["factor"]
    if rope["rope_type"] == "llama3":
        turns = speeds * rope["original_max_position_embeddings"] / (2 * np.pi)
        speeds *= np.interp(
            turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [1 / rope["factor"], 1]
        )
    return np.outer(np.arange(BLOCK), speeds)
