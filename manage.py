#!/usr/bin/env python
"""The same program as the `togaki` command."""

from togaki.cli import main

if __name__ == "__main__":
    main()
