"""`python -m murmur_jax` is the `murmur` command."""

import sys

from murmur_jax.cli import main

sys.exit(main())
