import sys

from dagbench.cli import main

sys.exit(main())
