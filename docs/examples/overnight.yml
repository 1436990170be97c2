# Works through the plan on a budget, uploads the report and opens a pull request.
#
# It needs these repository settings:
# - under Secrets and variables > Actions, the variable RALPH_GATE_GIT, with ralph-gate's git URL,
#   and the secret ANTHROPIC_API_KEY;
# - under Actions > General, "Allow GitHub Actions to create and approve pull requests";
# - no rule that keeps it from pushing a new ralph/* branch.
# A pull request that it opens starts no other workflow by itself; close and reopen it to start them.
# Add the steps that install what your checks need.
name: overnight
on: workflow_dispatch
permissions:
  contents: write
  pull-requests: write
concurrency: overnight
jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 330
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false # The agent is not handed the token.
      - run: cargo install --locked --git "$SOURCE" ralph-gate && npm install --global @anthropic-ai/claude-code
        env:
          SOURCE: ${{ vars.RALPH_GATE_GIT }}
      - name: Work through the plan
        shell: bash
        run: ralph-gate run --max-iterations 40 --max-time 5h --max-cost 20 | tee "$RUNNER_TEMP/run.txt"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - if: ${{ !cancelled() }}
        run: ralph-gate report --output "$RUNNER_TEMP/report.html"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: ${{ runner.temp }}/report.html
      - name: Open a pull request
        if: ${{ !cancelled() }}
        run: |
          [ "$(git rev-parse HEAD)" != "$GITHUB_SHA" ] || exit 0
          branch="$(git branch --show-current)-$GITHUB_RUN_ID"
          outcome=$(ralph-gate status --json | jq -r .loop.outcome)
          { echo '~~~~text'; tail -n 30 "$RUNNER_TEMP/run.txt"; echo '~~~~'; } > "$RUNNER_TEMP/body.md"
          gh auth setup-git
          git -c core.hooksPath=/dev/null push origin "HEAD:refs/heads/$branch"
          gh pr create --draft --base "$GITHUB_REF_NAME" --head "$branch" --title "ralph-gate: $outcome" --body-file "$RUNNER_TEMP/body.md"
        env:
          GH_TOKEN: ${{ github.token }}
