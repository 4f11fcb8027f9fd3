"""From rendered C to loaded libraries: the compile driver, its caches, and what it builds.

`import opsmith` loads `entries` and what it needs, so that a cached build takes milliseconds. Those
modules avoid the slow imports: dataclasses, hashlib, json, shutil and subprocess."""
