import os

# Child processes inherit it, so every op that a test builds is verified after each pass.
os.environ.setdefault("OPSMITH_VERIFY", "1")
