# Builds and tests the addon on each platform, and packs all the binaries into one tarball.
# A version tag also attaches that tarball to a draft release.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        # The older Ubuntu, because a binary needs a glibc at least as new as the one that built it.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      # The tests compare files byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup update stable --no-self-update
      - run: npm test
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.runner }}
          path: '*.node'
          if-no-files-found: error

  musl:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      # An addon cannot link the C library statically, which is Rust's default on musl.
      - name: Build and test on Alpine
        run: >-
          docker run --rm --volume "$PWD:/project" --workdir /project --env RUSTFLAGS=-Ctarget-feature=-crt-static
          rust:alpine sh -c 'apk add build-base git nodejs npm python3 util-linux && npm test'
      - uses: actions/upload-artifact@v4
        with:
          name: binary-musl-${{ matrix.runner }}
          path: '*.node'
          if-no-files-found: error

  pack:
    needs: [native, musl]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          pattern: binary-*
          merge-multiple: true
      # npm 10 runs `prepare` on packing whatever the flags say, and that would replace a tested binary.
      - run: npm pkg delete scripts.prepare
      - run: npm ci --ignore-scripts && npm run build:js && npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: globgrep-*.tgz
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" globgrep-*.tgz --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
