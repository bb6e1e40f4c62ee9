"""The entry of generation_config.json that switches on either of transformers' two marks."""

from wmcore.formats.format import Export
from wmcore.formats.params import DeviceParams, Params


def generation_config(settings: Params, *fields: str) -> Export:
    assert isinstance(settings, DeviceParams)
    device = {
        "cpu": " The key is for a model on the CPU.",
        "cuda": " The key is for a model on an NVIDIA card.",
    }
    return Export(
        {"do_sample": True, "watermarking_config": settings.engine_fields(*fields)},
        "Add these entries to the model's generation_config.json, and never publish that file. transformers cannot"
        " enforce the mark: any code that calls generate() can override it, so do not pass on clients' generation"
        f" settings.{device.get(settings.rng or '', '')}",
    )
