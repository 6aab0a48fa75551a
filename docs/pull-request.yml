# Copy this to .github/workflows/ in a project that builds rewrite-bench.
# It fails a pull request that slows the pipeline or changes a kernel's result.
name: rewrite-bench

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install git
        run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates gh git

      - uses: actions/checkout@v4
        with:
          path: new

      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: old

      - name: Build both commits
        run: |
          old/tools/dev run --version
          new/tools/dev run --version

      - name: Compare them
        run: >
          new/build/bin/rewrite-bench resnet50 --against old/build/bin/rewrite-bench
          --max-slowdown 5 --max-total-slowdown 3 --require-check --commit "$GITHUB_SHA"
          --json report.json --html report.html --export markdown=summary.md

      - name: Add the summary to the job
        if: ${{ !cancelled() && hashFiles('summary.md') != '' }}
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"

      # A pull request from a fork gets a token that cannot comment.
      - name: Post the summary
        if: >-
          !cancelled() && hashFiles('summary.md') != '' &&
          github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body-file summary.md

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: rewrite-bench
          path: report.*
