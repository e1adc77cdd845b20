name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # An older Ubuntu gives binaries that run with an older glibc.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          rustup toolchain install 1.95 --profile minimal
          rustup default 1.95
      - run: cargo build --locked --release -p dr-run -p dr-verify -p run-tasks
      - name: Check that the tag is the version
        run: test "$(target/release/dr-verify --version)" = "dr-verify ${GITHUB_REF_NAME#v}"
      - name: Pack
        run: |
          mkdir dist
          cp LICENSE-APACHE LICENSE-MIT target/release
          tar -czf "dist/dr-$TARGET.tar.gz" -C target/release dr-run dr-verify run-tasks LICENSE-APACHE LICENSE-MIT
          cd dist
          shasum --algorithm 256 "dr-$TARGET.tar.gz" >"dr-$TARGET.tar.gz.sha256"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes 'CHANGELOG.md says what changed.' dist/*
