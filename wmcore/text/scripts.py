"""The scripts that put no space between words. Each constant is the inside of a character class."""

_HAN = "\u2e80-\u2fdf\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KANA = "\u3040-\u30ff\u31f0-\u31ff"
_HALF_WIDTH_KANA = "\uff66-\uff9f"
_THAI_AND_LAO = "\u0e00-\u0eff"
_MYANMAR = "\u1000-\u109f\ua9e0-\ua9ff\uaa60-\uaa7f"
_KHMER = "\u1780-\u17ff"

WORD_SIZED = _HAN + _KANA + _HALF_WIDTH_KANA
"""Chinese and Japanese, where a character says about as much as a word, and is counted as one."""

UNSPACED = WORD_SIZED + _THAI_AND_LAO + _MYANMAR + _KHMER
"""Those, and the scripts that spell a word with several letters. It tells where a word may end, not how many
words there are."""

UNSPACED_PUNCTUATION = "\u3000-\u303f\uff00-\uff65"
"""Chinese and Japanese stops and brackets, and the full-width forms. No space stands beside them."""

DOUBLE_WIDTH = _HAN + _KANA + UNSPACED_PUNCTUATION
"""Those that take two columns of a line."""
