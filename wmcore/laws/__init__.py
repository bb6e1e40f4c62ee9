"""How each kind of mark shows in a token's pivot, and the priors that this is averaged under."""
