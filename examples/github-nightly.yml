# Reports on yesterday's predictions every morning.
# Copy this file to .github/workflows/, write your own configs/nightly.yaml without a `date`,
# and add a step that fetches your logs.
#
# Set the repository variable REPORTGEN_SOURCE to where pip finds reportgen: a git URL such as
# git+https://github.com/YOU/reportgen@TAG, or a path in your repository such as ./vendor/reportgen.
# The package called reportgen on PyPI is someone else's. Put any Apprise addresses in the secret REPORTGEN_NOTIFY.
name: Nightly model report

on:
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: nightly-report

jobs:
  report:
    runs-on: ubuntu-latest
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
          python -m pip install "$REPORTGEN_SOURCE" apprise

      # A cache can be evicted. If your logs do not last, keep the history somewhere that does.
      - uses: actions/cache/restore@v4
        with:
          path: history.sqlite
          key: nightly-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-history-

      # Exits with 1 on an alert, after writing the report.
      - name: Report on yesterday
        env:
          REPORTGEN_NOTIFY: ${{ secrets.REPORTGEN_NOTIFY }}
        run: |
          reportgen run configs/nightly.yaml \
            --set nightly.history=history.sqlite \
            --set nightly.notify_env=REPORTGEN_NOTIFY \
            --format html,md \
            --out nightly-report

      # Saved on an alert too, which the plain cache action would skip.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && hashFiles('history.sqlite') != '' }}
        with:
          path: history.sqlite
          key: nightly-history-${{ github.run_id }}-${{ github.run_attempt }}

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
