"""From rendered C to loaded libraries: the compile driver, its caches, and what it builds."""
