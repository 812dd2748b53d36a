name: tooldeps
description: Check that the committed tool graph is current, and report what a pull request changes in it.

inputs:
  working-directory:
    description: The folder with tooldeps.toml.
    default: .
  extras:
    description: The extras that the sources need, such as mcp,graphql.
    default: ""
  command:
    description: A tooldeps of your own, as `python:` sources need. By default this version is installed apart.
    default: ""
  base:
    description: The commit to compare with. Empty for no comparison.
    default: ${{ github.event.pull_request.base.sha }}
  fail-on-breaking:
    description: Whether a breaking change fails the job.
    default: "true"

outputs:
  breaking:
    description: true if the comparison found a breaking change.
    value: ${{ steps.diff.outputs.breaking }}
  report:
    description: The path of the comparison as Markdown, if there was one.
    value: ${{ steps.diff.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      if: inputs.command == ''
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false
    - id: install
      name: Install tooldeps
      if: inputs.command == ''
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/tooldeps"
        cd "$GITHUB_ACTION_PATH"
        "$RUNNER_TEMP/tooldeps/bin/python" -m pip install -q --disable-pip-version-check \
          -c constraints.txt ".${EXTRAS:+[$EXTRAS]}"
        echo "command=$RUNNER_TEMP/tooldeps/bin/tooldeps" >> "$GITHUB_OUTPUT"
    - id: check
      name: Check that the artifacts are current
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TOOLDEPS: ${{ inputs.command || steps.install.outputs.command }}
      run: |
        "$TOOLDEPS" build --check
    - id: diff
      name: Compare with the base
      if: inputs.base != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TOOLDEPS: ${{ inputs.command || steps.install.outputs.command }}
        BASE: ${{ inputs.base }}
        FAIL_ON_BREAKING: ${{ inputs.fail-on-breaking }}
      run: |
        if ! git cat-file -e "$BASE^{commit}" 2>/dev/null; then
          # A depth would cut the history of a full clone.
          depth=$([ "$(git rev-parse --is-shallow-repository)" = false ] || echo --depth=1)
          git fetch --quiet --no-tags ${depth:+"$depth"} origin -- "$BASE"
          BASE=FETCH_HEAD
        fi
        scratch=$(mktemp -d "$RUNNER_TEMP/diff.XXXXXX")
        status=0
        "$TOOLDEPS" diff --format markdown -- "$BASE" > "$scratch/diff.md" 2> "$scratch/log" || status=$?
        if grep -q "was not committed at that revision" "$scratch/log"; then
          echo "::notice::The base has no tool graph yet, so there is nothing to compare."
          exit 0
        fi
        cat "$scratch/log" >&2
        [ "$status" -le 1 ] || exit "$status"
        cat "$scratch/diff.md" >> "$GITHUB_STEP_SUMMARY"
        breaking=$([ "$status" = 1 ] && echo true || echo false)
        printf 'breaking=%s\nreport=%s\n' "$breaking" "$scratch/diff.md" >> "$GITHUB_OUTPUT"
        if [ "$breaking" = true ] && [ "$FAIL_ON_BREAKING" = true ]; then
          echo "::error::The tool graph has breaking changes. The job's summary lists them."
          exit 1
        fi
