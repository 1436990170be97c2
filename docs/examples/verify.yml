# Fails until every task is ticked and every check passes, by the plan and the tests of the base branch.
# Make `plan` a required check.
# Set the variable RALPH_GATE_GIT to ralph-gate's git URL.
name: verify
on: pull_request
permissions:
  contents: read
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0
      - run: cargo install --locked --git "$SOURCE" ralph-gate
        env:
          SOURCE: ${{ vars.RALPH_GATE_GIT }}
      - run: ralph-gate verify --since "origin/$GITHUB_BASE_REF"
