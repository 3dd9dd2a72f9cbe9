# A tag such as v0.2.0 creates a draft release. A manual run only builds the files.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  app:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, executable: dist/called-shots.exe, download: dist/*.exe }
          - { os: macos-latest, executable: dist/Called Shots.app/Contents/MacOS/called-shots, download: dist/*.zip }
          - { os: macos-15-intel, executable: dist/Called Shots.app/Contents/MacOS/called-shots, download: dist/*.zip }
          # The app needs a glibc that is at least as new as the one it was built with.
          - { os: ubuntu-22.04, executable: dist/called-shots, download: dist/*.tar.gz, display: xvfb-run }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Build the app
        run: python scripts/build_app.py
      - name: Smoke-test the app
        shell: bash
        run: |
          python -m pip install -c constraints.txt . pytest trustme
          ${{ matrix.display }} python -m tests.release.app "${{ matrix.executable }}"
      - uses: actions/upload-artifact@v4
        with:
          name: app-${{ matrix.os }}
          path: ${{ matrix.download }}
          if-no-files-found: error

  packages:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Build the wheel and the module zip
        run: |
          python -m pip wheel --no-deps --wheel-dir dist .
          python -m pip install -c constraints.txt dist/*.whl
          called-shots install-module --zip dist/called-shots-module.zip
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(called-shots --version)"
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [app, packages]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Create a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --title "Called Shots $GITHUB_REF_NAME"
