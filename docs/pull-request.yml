# Copy this to .github/workflows/ in the repository of your foo-opt.
# It fails a pull request that slows your passes, breaks them, or makes them compute something else.
name: rewrite-bench

on:
  pull_request:
  # A cache that is made on the default branch serves every pull request.
  push:
    branches: [main]

permissions: {}

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    permissions:
      contents: read
    steps:
      - name: Install what foo-opt needs
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git zstd \
            cmake g++ ninja-build libmlir-22-dev llvm-22-dev mlir-22-tools
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false

      # Name the repository that you take rewrite-bench from, and a commit of it.
      - uses: OWNER/rewrite-bench@COMMIT
        with:
          build: |
            cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DMLIR_DIR=/usr/lib/llvm-22/lib/cmake/mlir
            cmake --build build --target foo-opt
          opt: build/bin/foo-opt
          files: benchmarks/*.mlir
          pipeline: foo-simplify,canonicalize
          arguments: --lower-with foo-to-arith --require-check --max-slowdown 10 --max-total-slowdown 5

  # Optional: repeats the job's summary as a comment. This job may write, so it runs none of the pull request's code.
  # A fork's token cannot comment.
  comment:
    needs: gate
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: rewrite-bench

      - name: Post the summary
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body-file comment.md
