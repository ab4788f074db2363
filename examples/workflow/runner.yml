# GitHub Actions, for .github/workflows/: a plan on each pull request, that plan applied on merge, and a look for drift each night.
# The machines labelled "cluster" need runner and gh on PATH, and a way to reach the hosts.
name: runner

on:
  pull_request:
    types: [opened, synchronize, reopened, closed]
    branches: [main]
  schedule:
    - cron: "17 3 * * *"

permissions:
  actions: read
  contents: read
  pull-requests: write

env:
  GH_TOKEN: ${{ github.token }}

jobs:
  plan:
    # A pull request from a fork must not run next to the cluster's credentials.
    if: >-
      github.event_name == 'pull_request' && github.event.action != 'closed' &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, cluster]
    steps:
      - uses: actions/checkout@v4
      - run: runner -i inventory --prune --check --plan-out plan.json --report plan.md cluster.hcl
      - if: ${{ !cancelled() && hashFiles('plan.md') != '' }}
        run: gh pr comment ${{ github.event.number }} --body-file plan.md
      - uses: actions/upload-artifact@v4
        with:
          name: plan-${{ github.event.pull_request.head.sha }}
          path: plan.json

  apply:
    if: github.event.pull_request.merged
    runs-on: [self-hosted, cluster]
    concurrency: apply
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.merge_commit_sha }}
      - name: Get the plan that was reviewed
        env:
          PLAN: plan-${{ github.event.pull_request.head.sha }}
        run: |
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=$PLAN" --jq '.artifacts[0].workflow_run.id')
          gh run download "$run" --name "$PLAN"
      - run: runner -i inventory --prune --plan plan.json --report applied.md cluster.hcl
      - if: ${{ !cancelled() && hashFiles('applied.md') != '' }}
        run: gh pr comment ${{ github.event.number }} --body-file applied.md

  drift:
    if: github.event_name == 'schedule'
    runs-on: [self-hosted, cluster]
    steps:
      - uses: actions/checkout@v4
      # Drift is exit code 3, which fails the job.
      - run: runner -i inventory --prune --check --detailed-exitcode --report drift.md cluster.hcl
      - if: ${{ !cancelled() && hashFiles('drift.md') != '' }}
        run: cat drift.md >>"$GITHUB_STEP_SUMMARY"
