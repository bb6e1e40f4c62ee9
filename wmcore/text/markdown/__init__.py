"""Puts back the Markdown that a chat page rendered. Each missing symbol would cost the next few tokens too."""
