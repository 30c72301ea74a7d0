"""The script of minerisk-cli.exe."""

import sys

from core.cli.main import main
from core.isolation import CHILD_OPTION, serve

if sys.argv[1:] == [CHILD_OPTION]:
    serve()
else:
    main()
