#!/usr/bin/env python3
from docpipe.cli import main

if __name__ == "__main__":
    main()
