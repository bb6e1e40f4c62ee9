"""Every format, by the name that a key file gives."""

from collections.abc import Callable
from typing import Any

from wmcore.formats.kuditipudi import Kuditipudi
from wmcore.formats.lm_watermarking import LmWatermarking
from wmcore.formats.markllm import markllm
from wmcore.formats.params import Params
from wmcore.formats.publicly_detectable import PubliclyDetectable
from wmcore.formats.sglang import sglang
from wmcore.formats.synthid import DeepMindSynthId, TransformersSynthId
from wmcore.formats.tensorrt_llm import TensorRtLlm
from wmcore.formats.textseal import TextSeal
from wmcore.formats.tgi import Tgi
from wmcore.formats.transformers_kgw import TransformersKgw
from wmcore.formats.unigram import Unigram
from wmcore.formats.vllm import Vllm

FORMATS: dict[str, Callable[[dict[str, Any]], Params]] = {
    "transformers-kgw": TransformersKgw.model_validate,
    "transformers-synthid": TransformersSynthId.model_validate,
    "deepmind-synthid": DeepMindSynthId.model_validate,
    "lm-watermarking": LmWatermarking.model_validate,
    "unigram": Unigram.model_validate,
    "kuditipudi": Kuditipudi.model_validate,
    "markllm": markllm,
    "textseal": TextSeal.model_validate,
    "vllm": Vllm.model_validate,
    "sglang": sglang,
    "tensorrt-llm": TensorRtLlm.model_validate,
    "tgi": Tgi.model_validate,
    "publicly-detectable": PubliclyDetectable.model_validate,
}
"""Each raises `ValueError` for parameters that it cannot take."""
