# Judges a new model against the one in use, and keeps the evidence.
# Copy this file to .github/workflows/, and write your own configs/release.yaml.
#
# Set the repository variable REPORTGEN_SOURCE to where pip finds reportgen: a git URL such as
# git+https://github.com/YOU/reportgen@TAG, or a path in your repository such as ./vendor/reportgen.
# The package called reportgen on PyPI is someone else's.
name: Model release

on:
  workflow_dispatch:
    inputs:
      version:
        description: The version being released
        required: true
      predictions:
        description: A file in the repository with both models' predictions
        default: examples/simulated_cohort.csv

permissions:
  contents: read

jobs:
  gate:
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
          python -m pip install "$REPORTGEN_SOURCE"
          # Only the PDF needs these.
          sudo apt-get update
          sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0

      # Exits with 1 when a gate is not met or is inconclusive, after writing the report.
      # `--set` reads its value as YAML, so each is passed as a JSON string, which YAML takes as it is.
      - name: Judge the release
        env:
          VERSION: ${{ toJSON(inputs.version) }}
          PREDICTIONS: ${{ toJSON(inputs.predictions) }}
        run: |
          reportgen run configs/release.yaml \
            --set "release.version=$VERSION" \
            --set "predictions.v1.file=$PREDICTIONS" \
            --set "predictions.v2.file=$PREDICTIONS" \
            --format html,pdf,md,junit,model-card \
            --out release-report

      - name: Show the notes in the job summary
        if: ${{ !cancelled() && hashFiles('release-report/report.md') != '' }}
        run: cat release-report/report.md >> "$GITHUB_STEP_SUMMARY"

      - name: Upload the report
        if: ${{ !cancelled() && hashFiles('release-report/results.json') != '' }}
        uses: actions/upload-artifact@v5
        with:
          name: release-report
          include-hidden-files: true
          path: release-report/
