"""Stands between a chat page and Ollama or llama-server, speaks OpenAI's chat API, and marks the answers."""
