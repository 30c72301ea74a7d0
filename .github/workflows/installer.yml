name: Windows installer

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: windows-2025
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install NSIS
        run: choco install nsis --no-progress --yes
      - name: Build
        run: python installer/build.py
      - name: Install and check
        run: |
          $setup = Start-Process (Get-Item dist/*-setup.exe).FullName -ArgumentList /S -Wait -PassThru
          if ($setup.ExitCode -ne 0) { throw "Setup ended with status $($setup.ExitCode)." }
          & "$env:LOCALAPPDATA/Programs/MineRisk/minerisk-cli.exe" check
      - uses: actions/upload-artifact@v4
        with:
          name: MineRisk-setup
          path: dist/*-setup.exe
          if-no-files-found: error
          compression-level: 0
