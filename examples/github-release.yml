# Judges a new model against the one in use, keeps the evidence, and posts a summary on the pull request.
# Copy this file to .github/workflows/, and write your own configs/release.yaml.
#
# Set REPORTGEN_SOURCE to where pip finds reportgen: a git URL such as git+https://github.com/YOU/reportgen@TAG,
# or a path in your repository such as ./vendor/reportgen. The package called reportgen on PyPI is someone else's.
name: Model release

on:
  pull_request:
  workflow_dispatch:
    inputs:
      version:
        description: The version being released
        required: true
      predictions:
        description: A file in the repository with both models' predictions
        default: examples/simulated_cohort.csv

permissions: {}

# An older run must not overwrite the comment of a newer one.
concurrency:
  group: model-release-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

env:
  # A pull request from a fork may not see the repository's variables, so write the source between the quotes.
  REPORTGEN_SOURCE: ${{ vars.REPORTGEN_SOURCE || '' }}
  COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}
  RUN_URL: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}

jobs:
  gate:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      summary: ${{ steps.summary.outputs.json }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install reportgen
        run: |
          if [[ "$REPORTGEN_SOURCE" != */* ]]; then
            echo "::error::Set REPORTGEN_SOURCE to a git URL or to a path such as ./"
            exit 1
          fi
          python -m pip install "$REPORTGEN_SOURCE"
          # Only the PDF needs these.
          sudo apt-get update
          sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0

      # Exits with 1 when a gate is not met or is inconclusive, after writing the report.
      # `--set` reads its value as YAML, so each is passed as a JSON string, which YAML takes as it is.
      # A pull request has no inputs, and is judged on the version and the files that the config names.
      - name: Judge the release
        env:
          VERSION: ${{ toJSON(inputs.version) }}
          PREDICTIONS: ${{ toJSON(inputs.predictions) }}
        run: |
          settings=()
          if [[ "$GITHUB_EVENT_NAME" == workflow_dispatch ]]; then
            settings=(
              --set "release.version=$VERSION"
              --set "predictions.v1.file=$PREDICTIONS"
              --set "predictions.v2.file=$PREDICTIONS"
            )
          fi
          reportgen run configs/release.yaml "${settings[@]}" \
            --provenance "commit=$COMMIT" \
            --provenance "run=$RUN_URL" \
            --format html,pdf,md,summary,junit,model-card \
            --out release-report

      - name: Show the notes in the job summary, and pass the short summary on
        id: summary
        if: ${{ !cancelled() && hashFiles('release-report/summary.md') != '' }}
        run: |
          cat release-report/report.md >> "$GITHUB_STEP_SUMMARY"
          echo "json=$(jq --raw-input --slurp . release-report/summary.md)" >> "$GITHUB_OUTPUT"

      - name: Upload the report
        if: ${{ !cancelled() && hashFiles('release-report/results.json') != '' }}
        uses: actions/upload-artifact@v5
        with:
          name: release-report
          include-hidden-files: true
          path: release-report/

  # A job of its own, so that the token that can write never meets the pull request's code.
  # It runs after a failed gate too. Forks and Dependabot cannot comment, and have the job summary instead.
  comment:
    needs: gate
    if: >-
      !cancelled() && github.event.pull_request.head.repo.full_name == github.repository
      && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      # The marker finds this workflow's comment; `gh pr comment --edit-last` could take another's.
      - name: Post the summary, or update the earlier one
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
          SUMMARY: ${{ needs.gate.outputs.summary }}
          MARKER: <!-- reportgen release -->
        run: |
          echo "$MARKER" > comment.md
          if [[ -n "$SUMMARY" ]]; then
            jq --raw-output . <<< "$SUMMARY" >> comment.md
          else
            echo "### ❌ No report was written for $COMMIT. See [the run]($RUN_URL)." >> comment.md
          fi
          earlier=$(gh api --paginate "$ISSUES/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id')
          if [[ -n "$earlier" ]]; then
            gh api --silent --method PATCH "$ISSUES/comments/${earlier##*$'\n'}" --field body=@comment.md
          else
            gh api --silent --method POST "$ISSUES/$NUMBER/comments" --field body=@comment.md
          fi
