"""The script of minerisk-cli.exe."""

from core.cli.main import main

main()
