name: Update the catalog

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: update

jobs:
  # A job's condition cannot read a secret, so another job looks first.
  key:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    outputs:
      present: ${{ steps.look.outputs.present }}
    steps:
      - id: look
        name: Look for the key
        env:
          PRESENT: ${{ secrets.COMPOSIO_API_KEY != '' }}
        run: |
          echo "present=$PRESENT" >> "$GITHUB_OUTPUT"
          if [ "$PRESENT" != true ]; then
            why="The update was skipped: this repository has no secret COMPOSIO_API_KEY."
            echo "::notice::$why"
            echo "$why" >> "$GITHUB_STEP_SUMMARY"
          fi

  update:
    needs: key
    if: needs.key.outputs.present == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      actions: write
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          # The build handles catalog text and third-party packages, so it gets no token.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Refetch, rebuild, validate and score
        env:
          COMPOSIO_API_KEY: ${{ secrets.COMPOSIO_API_KEY }}
        run: make update
      - name: Show the diff
        if: ${{ !cancelled() && hashFiles('output/update.md') != '' }}
        run: cat output/update.md >> "$GITHUB_STEP_SUMMARY"
      - name: Open or refresh the pull request
        env:
          GH_TOKEN: ${{ github.token }}
          BASE: ${{ github.ref_name }}
          BRANCH: tooldeps/update
        run: |
          git add output/graph.json output/preconditions.json
          if git diff --cached --quiet; then
            echo "The artifacts are current."
            exit 0
          fi
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git commit --message "Update the tool catalog"
          gh auth setup-git
          git push --force origin "HEAD:refs/heads/$BRANCH"
          number=$(gh pr list --head "$BRANCH" --state open --json number,isCrossRepository \
            --jq 'map(select(.isCrossRepository | not))[0].number // empty')
          if [ -n "$number" ]; then
            gh pr edit "$number" --body-file output/update.md
          else
            gh pr create --base "$BASE" --head "$BRANCH" --title "Update the tool catalog" \
              --body-file output/update.md
          fi
          # A push made with this token starts no checks by itself.
          gh workflow run ci.yml --ref "$BRANCH"
