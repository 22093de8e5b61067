# For an engine's repository: measures a pull request's engine against its base's, in shards, and gates on fuel.
# Copy it to .github/workflows/, and see docs/cluster.md for what to set.
name: cepbench

on: pull_request

permissions:
  contents: read

env:
  BUILD_ENGINE: ./build
  ENGINE: engine.wasm
  SUITE: quick

defaults:
  run:
    shell: bash

jobs:
  # Every shard must have the same program and the same engines, byte for byte.
  build:
    runs-on: ubuntu-latest
    steps:
      - name: Build cepbench
        env:
          REPOSITORY: ${{ vars.CEPBENCH_REPOSITORY }}
          COMMIT: ${{ vars.CEPBENCH_COMMIT }}
        run: cargo install --locked --git "$REPOSITORY" --rev "$COMMIT" --root tools cepbench
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: old
      - uses: actions/checkout@v7
        with:
          path: new
      - name: Build both engines
        run: |
          for side in old new; do
            (cd "$side" && bash -c "$BUILD_ENGINE")
            install -D "$side/$ENGINE" "tools/$side/engine.wasm"
          done
      - uses: actions/upload-artifact@v7
        with:
          name: tools
          path: tools

  shard:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: tools
          path: tools
      - name: Run one shard of each side
        env:
          INDEX: ${{ matrix.shard }}
          COUNT: ${{ strategy.job-total }}
        # Status 1 means a wrong or failed engine. The shard is whole, and the gate will say so.
        run: |
          chmod +x tools/bin/cepbench
          for side in old new; do
            tools/bin/cepbench run "$SUITE" -e "tools/$side/engine.wasm" --runs 1 --no-pace \
              --shard "$INDEX/$COUNT" --out "shards/$side/$INDEX" || [ $? = 1 ]
          done
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shards
          overwrite: true

  gate:
    needs: shard
    # GitHub counts a skipped check as passed, so this runs after a failed shard too, and fails on the gap.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: tools
          path: tools
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
          path: shards
      - name: Merge the shards
        run: |
          chmod +x tools/bin/cepbench
          for side in old new; do
            tools/bin/cepbench merge "shards/$side"/* --out "results/$side" || [ $? = 1 ]
          done
      - uses: actions/upload-artifact@v7
        with:
          name: results
          path: results
          overwrite: true
      - name: Gate on fuel
        run: |
          tools/bin/cepbench compare results/old results/new --metric fuel_per_event --fail-over 2% |
            tee -a "$GITHUB_STEP_SUMMARY"
