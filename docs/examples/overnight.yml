# Works through the plan on a budget, and opens a draft pull request.
#
# The agent's job can only read the repository. However it ends, it uploads the artifact `night`, with the
# report and a git bundle of the branches. A second job pushes them, and runs nothing that the agent wrote.
# If the push is rejected, as one that changes a workflow is, download the artifact and run in your clone:
#   git fetch branches.bundle 'refs/heads/ralph*:refs/heads/ralph*'
#
# It needs these repository settings:
# - under Secrets and variables > Actions, the variable RALPH_GATE_GIT, with ralph-gate's git URL,
#   and the secret ANTHROPIC_API_KEY;
# - under Actions > General, "Allow GitHub Actions to create and approve pull requests";
# - no rule that keeps it from pushing new ralph/*, ralph-task/* and ralph-kept/* branches.
# A pull request that it opens starts no other workflow by itself; close and reopen it to start them.
# Add the steps that install what your checks need to the first job.
name: overnight
on: workflow_dispatch
permissions:
  contents: read
concurrency: overnight
defaults:
  run:
    shell: bash
jobs:
  work:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0
      - name: Install what Claude Code's sandbox needs
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap socat
          # Ubuntu denies bubblewrap its user namespaces. On a runner that you keep, give it an AppArmor profile instead.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo install --locked --git "$SOURCE" ralph-gate && npm install --global @anthropic-ai/claude-code
        env:
          SOURCE: ${{ vars.RALPH_GATE_GIT }}
      - name: Work through the plan
        timeout-minutes: 320 # A job is ended after six hours, and the upload must come first.
        run: |
          mkdir "$RUNNER_TEMP/night"
          ralph-gate run --max-iterations 40 --max-time 5h --max-cost 20 2>&1 | tee "$RUNNER_TEMP/night/run.txt"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - name: Bundle the branches
        if: ${{ always() }}
        run: |
          work=(--branches='ralph/*' --branches='ralph-task/*' --branches='ralph-kept/*' --not "$GITHUB_SHA")
          commits=$(git rev-list --count "${work[@]}")
          [ "$commits" = 0 ] || git bundle create "$RUNNER_TEMP/night/branches.bundle" "${work[@]}"
      - name: Write the report
        if: ${{ always() }}
        run: |
          ralph-gate status --json > "$RUNNER_TEMP/night/status.json" || true
          ralph-gate report --markdown > "$RUNNER_TEMP/night/account.md"
          ralph-gate report --output "$RUNNER_TEMP/night/report.html"
      - if: ${{ always() }}
        uses: actions/upload-artifact@v7
        with:
          name: night
          path: ${{ runner.temp }}/night
  # The agent may have written any of the artifact, so it is only ever read as data.
  publish:
    needs: work
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    env:
      SUFFIX: ${{ github.run_id }}-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v8
        with:
          name: night
          path: ${{ runner.temp }}/night
      - name: Push the branches
        run: |
          bundle=$RUNNER_TEMP/night/branches.bundle
          [ -e "$bundle" ] || exit 0
          git bundle verify --quiet "$bundle"
          for kind in ralph ralph-task ralph-kept; do
            git fetch --no-tags "$bundle" "refs/heads/$kind/*:refs/night/$kind/*-$SUFFIX"
          done
          if ! git push origin 'refs/night/*:refs/heads/*'; then
            echo "::error::The push failed. The work is in branches.bundle, in the artifact called night."
            exit 1
          fi
      - name: Open a pull request
        if: ${{ !cancelled() }} # The push may have failed for another branch only.
        run: |
          branch=$(git for-each-ref --count=1 --sort=-committerdate --format='%(refname:lstrip=3)' "refs/remotes/origin/ralph/*-$SUFFIX")
          [ -n "$branch" ] || exit 0
          outcome=$(jq -r .loop.outcome "$RUNNER_TEMP/night/status.json" 2> /dev/null) || true
          [[ $outcome =~ ^(complete|review|blocked|stalled|limit|error)$ ]] || outcome=unfinished
          account=$RUNNER_TEMP/night/account.md
          [ -s "$account" ] || echo "The run left no account. See run.txt in the artifact called night." > "$account"
          # The agent's job could have rewritten it. With a character of no width in them, mentions and issues stay text.
          gap=$'\xe2\x81\xa0'
          head -c 65000 "$account" | sed -E "s,@|&#|:/,&$gap,g; s,(#|[Gg][Hh]-)([0-9]),\1$gap\2,g" > "$RUNNER_TEMP/body.md"
          gh pr create --draft --base "$GITHUB_REF_NAME" --head "$branch" --title "ralph-gate: $outcome" --body-file "$RUNNER_TEMP/body.md"
        env:
          GH_TOKEN: ${{ github.token }}
