#!/usr/bin/env python
"""The same commands as `studyplatform`."""

from studyplatform.cli import main

if __name__ == "__main__":
    main()
