# Builds the release archives and the players' downloads for a tag, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    # The cross toolchains are Debian 12's and conda-forge's, as in .ci/run.
    container: rust:1-bookworm
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
          micromamba-binary-path: /usr/local/bin/micromamba
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid --package fnavk | sed 's/.*[#@]//')"
      - run: .ci/run release
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: >
          gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --draft --generate-notes
          --notes 'The builds for macOS have never been run.'
        env:
          GH_TOKEN: ${{ github.token }}
