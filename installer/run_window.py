"""The script of MineRisk.exe."""

from gui.app import main

main()
