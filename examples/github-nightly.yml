# Reports on yesterday's predictions every morning.
# Copy this file to .github/workflows/, write your own configs/nightly.yaml without a `date`,
# and add a step that fetches your logs.
#
# Set the repository variable REPORTGEN_SOURCE to where pip finds reportgen: a git URL such as
# git+https://github.com/YOU/reportgen@TAG, or a path in your repository such as ./vendor/reportgen.
# The package called reportgen on PyPI is someone else's. Put any Apprise addresses in the secret REPORTGEN_NOTIFY.
#
# Start it once by hand, with "First run" ticked. From then on, a run that cannot restore the history fails.
# If the cache has been evicted, start it by hand with the id of the last run that has a nightly-history artifact.
name: Nightly model report

on:
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:
    inputs:
      first_run:
        description: First run. With no history, take the model as it now is for the baseline
        type: boolean
        default: false
      restore_from:
        description: The id of a run whose history is to be used in place of the cache
        type: string

permissions:
  contents: read
  actions: read # for restore_from

# One run at a time, so that each starts from the history that the last one saved.
concurrency:
  group: nightly-report
  cancel-in-progress: false

jobs:
  report:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      # A re-run keeps its inputs, and there may be a history by then.
      FIRST_RUN: ${{ inputs.first_run && github.run_attempt == '1' && 'yes' || '' }}
    steps:
      - uses: actions/checkout@v5

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install reportgen
        env:
          REPORTGEN_SOURCE: ${{ vars.REPORTGEN_SOURCE }}
        run: |
          if [[ "$REPORTGEN_SOURCE" != */* ]]; then
            echo "::error::Set the repository variable REPORTGEN_SOURCE to a git URL or to a path such as ./"
            exit 1
          fi
          python -m pip install "$REPORTGEN_SOURCE" "apprise>=2.4"

      - uses: actions/cache/restore@v4
        if: ${{ !inputs.restore_from }}
        with:
          path: history.sqlite
          key: nightly-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-history-
          fail-on-cache-miss: ${{ !env.FIRST_RUN }}

      - uses: actions/download-artifact@v5
        if: ${{ inputs.restore_from }}
        with:
          name: nightly-history
          run-id: ${{ inputs.restore_from }}
          github-token: ${{ github.token }}

      # Exits with 1 on an alert, after writing the report.
      # It also stops without a history, since a restore passes when the cache service is off.
      - name: Report on yesterday
        env:
          REPORTGEN_NOTIFY: ${{ secrets.REPORTGEN_NOTIFY }}
        run: |
          reportgen run configs/nightly.yaml \
            --set nightly.history=history.sqlite \
            --set nightly.first_run=false ${FIRST_RUN:+--first-run} \
            --set nightly.notify_env=REPORTGEN_NOTIFY \
            --format html,md \
            --out nightly-report

      # Saved on an alert too, which the plain cache action would skip, but only once a report is written.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && hashFiles('nightly-report/results.json') != '' }}
        with:
          path: history.sqlite
          key: nightly-history-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Keep a copy of the history that outlasts the cache
        if: ${{ !cancelled() && hashFiles('nightly-report/results.json') != '' }}
        uses: actions/upload-artifact@v5
        with:
          name: nightly-history
          path: history.sqlite
          overwrite: true

      - name: Show the report in the job summary
        if: ${{ !cancelled() && hashFiles('nightly-report/report.md') != '' }}
        run: cat nightly-report/report.md >> "$GITHUB_STEP_SUMMARY"

      - name: Upload the report
        if: ${{ !cancelled() && hashFiles('nightly-report/results.json') != '' }}
        uses: actions/upload-artifact@v5
        with:
          name: nightly-report
          include-hidden-files: true
          path: nightly-report/
          overwrite: true
