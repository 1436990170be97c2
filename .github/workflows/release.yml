name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, system: linux-x64, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, system: linux-arm64, target: aarch64-unknown-linux-musl }
          - { os: macos-15-intel, system: darwin-x64, target: x86_64-apple-darwin }
          - { os: macos-latest, system: darwin-arm64, target: aarch64-apple-darwin }
          - { os: windows-latest, system: win32-x64, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      SYSTEM: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v7
      - name: The tag must be the crate's version
        run: grep -x "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - if: runner.os == 'Linux'
        name: Link statically
        run: echo 'RUSTFLAGS=-C target-feature=+crt-static -C relocation-model=static -C force-unwind-tables=no' >> "$GITHUB_ENV"
      - if: runner.os == 'Windows'
        name: Need no Visual C++ runtime
        run: echo 'RUSTFLAGS=-C target-feature=+crt-static' >> "$GITHUB_ENV"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: auto
          args: --profile dist --locked --out dist ${{ runner.os == 'Linux' && '--compatibility manylinux2014 musllinux_1_1' || '' }}
      - name: Try the binary and pack it
        run: |
          binary=ralph-gate
          [ "$RUNNER_OS" != Windows ] || binary=ralph-gate.exe
          cp "target/$TARGET/dist/$binary" .
          mkdir "$RUNNER_TEMP/try"
          echo '- [ ] Add login' > "$RUNNER_TEMP/try/PROMPT.md"
          (cd "$RUNNER_TEMP/try" && echo '{}' | "$GITHUB_WORKSPACE/$binary") | grep '"decision":"block"'
          [ "$RUNNER_OS" != Linux ] || file "$binary" | grep 'statically linked'
          mkdir -p "out/binaries/$SYSTEM" out/wheels out/archives
          cp "$binary" "out/binaries/$SYSTEM"
          cp dist/*.whl out/wheels
          tar -czf "out/archives/ralph-gate-$TARGET.tar.gz" "$binary" LICENSE README.md
      - uses: actions/upload-artifact@v7
        with:
          name: built-${{ matrix.system }}
          path: out
  pack:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: out
          merge-multiple: true
      - run: |
          packaging/pack out/binaries out
          mv out/ralph-gate-plugin.tar.gz out/archives
      - uses: actions/upload-artifact@v7
        with:
          name: packed
          path: out
  # A job for each place, so that one that fails can be run again by itself.
  github:
    needs: pack
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: packed
      - run: |
          cp wheels/* archives
          (cd archives && sha256sum -- * > ../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" archives/* SHA256SUMS --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
  crates-io:
    needs: pack
    runs-on: ubuntu-latest
    environment: release
    steps:
      - uses: actions/checkout@v7
      - run: cargo publish --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
  pypi:
    needs: pack
    runs-on: ubuntu-latest
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: packed
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
  npm:
    needs: pack
    runs-on: ubuntu-latest
    environment: release
    permissions:
      id-token: write
    steps:
      # Trusted publishing needs Node 22.14 and npm 11.5.1. Node 22 comes with an older npm.
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          name: packed
      - name: Publish the binaries first, and then the package that needs them
        run: |
          for tarball in ./npm/ralph-gate-[a-z]*.tgz ./npm/ralph-gate-[0-9]*.tgz; do
            package=$(tar -xOzf "$tarball" package/package.json | jq -r '.name + "@" + .version')
            [ -n "$(npm view "$package" version 2>/dev/null)" ] || npm publish "$tarball"
          done
