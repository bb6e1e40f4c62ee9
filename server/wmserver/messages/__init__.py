"""The JSON that the daemon takes and gives. The OpenAPI description is generated from these models."""
