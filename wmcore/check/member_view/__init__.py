"""What someone who may check texts, but must not learn the key, is told."""
