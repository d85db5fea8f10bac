# For a repository with a culler of your own, built as a plug-in: copy this to .github/workflows/,
# and edit `env` and the build command. It fails a pull request whose plug-in culls wrongly, culls
# less or is slower than its base's. docs/gate.md in cullbench says how to make the baseline.
# A push to main is checked against its parent, and its results are kept for `cullbench history`.
name: cullbench

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  # Where to get cullbench: OWNER/NAME on GitHub, and a whole commit hash. It is pinned so that a
  # new cullbench never fails a pull request of yours.
  CULLBENCH_REPOSITORY: OWNER/cullbench
  CULLBENCH_COMMIT: COMMIT
  # Made by: cullbench run SCENE --culler plugin:file=build/culler.so --truth --json baseline.json
  BASELINE: baseline.json
  # Add `instructions` to catch a change of 1%. Counts compare only under one compiler, so the
  # baseline must then be made with --instructions on the runner's system: in a container of
  # ubuntu:24.04, for one, with the commands of this job.
  GATES: correctness,culling,time

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      # For a pull request this is a test merge. The depth brings its parents too.
      - name: Check out the pull request
        uses: actions/checkout@v7
        with:
          path: new
          fetch-depth: 2
          persist-credentials: false

      # The first parent is what the merge was made on. The event's base.sha can be older, and
      # the pull request would then answer for other people's commits.
      - name: Check out its base
        run: git -C new worktree add --detach ../base 'HEAD^1'

      - name: Install the packages
        run: |
          sudo apt-get update
          sudo apt-get install -y meson ninja-build pkg-config libcjson-dev libxxhash-dev \
            zlib1g-dev liblz4-dev libsqlite3-dev libzstd-dev libleveldb-dev libzip-dev valgrind

      - name: Check the pin
        run: |
          if ! [[ $CULLBENCH_COMMIT =~ ^[0-9a-f]{40}$ ]]; then
            echo '::error::Set CULLBENCH_REPOSITORY, and CULLBENCH_COMMIT to a whole commit hash'
            exit 1
          fi

      - name: Check out cullbench
        uses: actions/checkout@v7
        with:
          repository: ${{ env.CULLBENCH_REPOSITORY }}
          ref: ${{ env.CULLBENCH_COMMIT }}
          path: cullbench
          persist-credentials: false

      - name: Install cullbench
        run: |
          meson setup cullbench/build cullbench -Dtests=disabled --prefix "$PWD/prefix" --libdir lib
          meson install -C cullbench/build
          echo "$PWD/prefix/bin" >> "$GITHUB_PATH"
          echo "PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig" >> "$GITHUB_ENV"

      # One compiler and one set of flags, so that only the change is measured. Each side's plug-in
      # must end up where the baseline names it.
      - name: Build the plug-in twice
        run: |
          read -ra flags <<< "$(pkg-config --cflags cullbench)"
          for side in new base; do
            mkdir -p "$side/build"
            cc -O2 -shared -fPIC "${flags[@]}" "$side/culler.c" -o "$side/build/culler.so" -lm
          done

      - name: Compare them
        working-directory: new
        run: |
          cullbench check "$BASELINE" --gates "$GATES" --against "../base/$(dirname "$BASELINE")" \
            --markdown ../summary.md --junit ../junit.xml --json ../check.json

      - name: Show the summary
        if: ${{ !cancelled() }}
        run: |
          if [ -f summary.md ]; then
            cat summary.md
          else
            echo 'cullbench reached no verdict. The log says why.'
          fi >> "$GITHUB_STEP_SUMMARY"

      - name: Keep the results
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: cullbench
          if-no-files-found: ignore
          path: |
            check.json
            junit.xml

  # The only job that may write, and it runs none of the repository's code.
  history:
    needs: gate
    if: ${{ github.event_name == 'push' && !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          path: history

      - uses: actions/download-artifact@v7
        with:
          name: cullbench

      - name: Keep the results on the branch cullbench-history
        shell: bash
        working-directory: history
        run: |
          git config user.name cullbench
          git config user.email cullbench@example.invalid
          # Another run may push first.
          for attempt in 1 2 3; do
            git switch --orphan "attempt-$attempt"
            git pull --depth 1 origin cullbench-history || echo 'Starting the branch'
            cp ../check.json "$GITHUB_SHA.json"
            git add .
            git commit --allow-empty -m "Keep the results of $GITHUB_SHA"
            git push origin HEAD:refs/heads/cullbench-history && exit
          done
          exit 1
