"""One module for each attack. Each has `run(testbed)`, which gives its figures or says why it does not apply."""
