#!/usr/bin/env python
import sys
from importlib.util import find_spec

if __name__ == "__main__":
    if find_spec("django") is None:
        sys.exit("Django is not installed here. Run `make install`, then `source .venv/bin/activate`.")

    from config.cli import main

    main()
