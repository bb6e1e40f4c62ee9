"""From text to tokens: finding tokenizers, and encoding with them."""
