# Builds the packages with `npm run dist`, and tests each on its own system. It publishes nothing to npm.
# Only a manual run on a tag, with "draft" ticked, attaches the tarballs to a draft release.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:
    inputs:
      draft:
        description: Attach the tarballs to a draft release of this tag
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v3
      - run: npm run dist
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: release
          if-no-files-found: error

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64-gnu, runner: ubuntu-24.04 }
          - { platform: linux-x64-musl, runner: ubuntu-24.04 }
          - { platform: linux-arm64-gnu, runner: ubuntu-24.04-arm }
          - { platform: darwin-arm64, runner: macos-26 }
          # This image runs macOS 27, which has no label of its own.
          - { platform: darwin-arm64, runner: xcode-27 }
          - { platform: darwin-x64, runner: macos-26-intel }
          - { platform: win32-x64-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      # The tests compare files byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release
      - if: matrix.platform != 'linux-x64-musl'
        run: sh .github/test-package.sh "$PLATFORM"
      - if: matrix.platform == 'linux-x64-musl'
        run: >-
          docker run --rm --volume "$PWD:/project" --workdir /project node:24-alpine
          sh -c 'apk add bash build-base git python3 util-linux && sh .github/test-package.sh linux-x64-musl'

  draft:
    if: inputs.draft && github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release
      - run: gh release create "$GITHUB_REF_NAME" release/*.tgz release/standalone/*.tgz --draft --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
