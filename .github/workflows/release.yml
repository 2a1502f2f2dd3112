# A tag such as v0.1.0 makes a release with one archive for each system.
name: Release

on:
  push:
    tags: ['v*']

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: cargo test --locked --workspace
      - run: .ci/package

  build:
    needs: check
    strategy:
      matrix:
        include:
          # The oldest image, so that the executable runs with older C libraries.
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: ubuntu-22.04-arm, name: linux-aarch64 }
          - { os: macos-14, name: macos-aarch64 }
          - { os: windows-2022, name: windows-x86_64 }
    runs-on: ${{ matrix.os }}
    env:
      NAME: scoria-${{ github.ref_name }}-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --no-track --path crates/tools/cli --root "$NAME"
      - run: cargo run --locked --release --package scoria-capi -- "$NAME"
      - name: Try it, and add what goes with it
        run: |
          cp -r README.md LICENSE-* docs "$NAME"
          cd "$NAME"
          bin/scoria check ../examples/plasma.frag
          bin/scoria cmake .
          mkdir -p share/{man/man1,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
          bin/scoria manual >share/man/man1/scoria.1
          bin/scoria completions bash >share/bash-completion/completions/scoria
          bin/scoria completions zsh >share/zsh/site-functions/_scoria
          bin/scoria completions fish >share/fish/vendor_completions.d/scoria.fish
      - run: tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: '*.tar.gz'

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum ./*.tar.gz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
