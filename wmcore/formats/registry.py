"""Every format, by the name that a key file gives."""

from wmcore.formats.format import Format
from wmcore.formats.kuditipudi import KuditipudiFormat
from wmcore.formats.lm_watermarking import LmWatermarkingFormat
from wmcore.formats.markllm import MarkLlmFormat
from wmcore.formats.publicly_detectable import PubliclyDetectableFormat
from wmcore.formats.sbw import SbwFormat
from wmcore.formats.sglang import SglangFormat
from wmcore.formats.synthid import DeepMindSynthIdFormat, TransformersSynthIdFormat
from wmcore.formats.tensorrt_llm import TensorRtLlmFormat
from wmcore.formats.textseal import TextSealFormat
from wmcore.formats.tgi import TgiFormat
from wmcore.formats.three_bricks import ThreeBricksFormat
from wmcore.formats.transformers_kgw import TransformersKgwFormat
from wmcore.formats.unigram import UnigramFormat
from wmcore.formats.vllm import VllmFormat

FORMATS: dict[str, Format] = {
    format.name: format
    for format in (
        TransformersKgwFormat(),
        TransformersSynthIdFormat(),
        DeepMindSynthIdFormat(),
        TgiFormat(),
        MarkLlmFormat(),
        LmWatermarkingFormat(),
        UnigramFormat(),
        KuditipudiFormat(),
        VllmFormat(),
        SglangFormat(),
        TensorRtLlmFormat(),
        TextSealFormat(),
        PubliclyDetectableFormat(),
        ThreeBricksFormat(),
        SbwFormat(),
    )
}
"""A new one goes last: published keys that are the same test share one name, which lists them in this order."""

PUBLISHED_SECRETS = frozenset(secret for format in FORMATS.values() for secret in format.published_secrets)
