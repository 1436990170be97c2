# Fails until every task is ticked and every check passes, by the plan and the tests of the base branch.
# The job's summary has the account of the work.
#
# It needs these repository settings:
# - under Secrets and variables > Actions, the variable RALPH_GATE_GIT, with ralph-gate's git URL;
# - in a rule for the base branch, `plan` as a required status check.
# Add the steps that install what your checks need.
name: verify
on: pull_request
permissions:
  contents: read
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0
      - run: cargo install --locked --git "$SOURCE" ralph-gate
        env:
          SOURCE: ${{ vars.RALPH_GATE_GIT }}
      - run: ralph-gate verify --since "origin/$GITHUB_BASE_REF" --markdown >> "$GITHUB_STEP_SUMMARY"
