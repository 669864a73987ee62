"""ANTsPy, which has no build for this Python, and so lives in an environment of its own."""
