"""`python -m persona_bias` is the `persona-bias` command."""

import sys

from persona_bias.cli import main

sys.exit(main())
