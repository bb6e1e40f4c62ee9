"""Whether an export answers as its original did."""

import numpy as np

from wmcore.arrays import Floats
from wmcore.errors import WmlensError
from wmcore.helper.manifest import Agreement, Probe
from wmcore.helper.model import Helper

_TOLERANCE = 0.25
"""The mean error allowed, in nats. Scoring uses bins of the log-probability that are wider than this."""


def compare(ours: tuple[Floats, Floats], original: tuple[Floats, Floats]) -> Agreement:
    """Each holds log-probabilities and entropies."""
    return Agreement(
        log_probability_error=float(np.abs(ours[0] - original[0]).mean()),
        entropy_error=float(np.abs(ours[1] - original[1]).mean()),
        correlation=float(np.corrcoef(ours[0], original[0])[0, 1]),
    )


def verify(helper: Helper, probe: Probe) -> Agreement:
    """Run the helper on this machine, and refuse it if it disagrees with the original."""
    cure = "Install it again, or choose another model with --model."
    try:
        original = np.array(probe.log_probabilities), np.array(probe.entropies)
        _ = helper.tokenizer
        agreement = compare(helper.read(np.array(probe.ids)), original)
    except WmlensError:
        raise
    except Exception as error:  # onnxruntime's errors share no narrower base class.
        raise WmlensError("the exported model fails when it is run", cure) from error
    error_in_nats = np.max([agreement.log_probability_error, agreement.entropy_error])
    if not error_in_nats <= _TOLERANCE:
        raise WmlensError(
            f"the export disagrees with the original model by {error_in_nats:.2f} nats a token, "
            f"and at most {_TOLERANCE} is allowed",
            cure,
        )
    return agreement
