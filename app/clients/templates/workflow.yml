# Written by omni-memory: `omni-memory schedule --github` replaces this file.
name: Memory

on:
  push:
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: omni-memory-${{ github.ref }}
  cancel-in-progress: true

jobs:
  memory:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # memory is mined from the history
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install omni-memory
        env:
          SOURCE: @SOURCE@
        run: pip install "${SOURCE:?Set the repository variable OMNI_MEMORY_SOURCE to git+URL}"
      - name: Cache the store and the embedding model
        uses: actions/cache@v4
        with:
          path: |
            .git/omni-memory
            .omni-memory/cache
            ~/.cache/huggingface
          key: omni-memory-${{ github.sha }}-${{ github.run_id }}
          restore-keys: omni-memory-
      - name: Build memory
        run: @BUILD@
      - name: Check what this pull request makes stale
        if: github.event_name == 'pull_request'
        env:
          BASE: origin/${{ github.base_ref }}
        run: omni-memory check --base "$BASE"
