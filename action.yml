name: dr-verify
description: Check a change with deterministic checks and, if you give it a key, with model reviewers
branding:
  icon: check-circle
  color: green

inputs:
  base:
    description: The revision that the change is compared with. By default, the pull request's base, or the commit before the push
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  floor-only:
    description: Whether to run only the checks that need no model. For `false`, put the model's key in the step's `env`
    default: "true"
  test-command:
    description: A shell command that runs the tests
    default: ""
  fail-on:
    description: The lowest severity that fails the step, `high` or `medium`
    default: high
  format:
    description: "`github` annotates the change, and `markdown` fills the job's summary. Any other is only written to the `report` file"
    default: github
  args:
    description: More arguments, one a line
    default: ""

outputs:
  report:
    description: The path of a file that holds the report
    value: ${{ steps.verify.outputs.report }}
  exit-code:
    description: 0 for PASS or CONDITIONAL, 1 for BLOCKED, 2 for bad input and 3 for INCOMPLETE
    value: ${{ steps.verify.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Install dr-verify
      shell: bash
      env:
        DR_REPOSITORY: ${{ github.action_repository }}
        DR_REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/.github/action/install"'
    - name: Verify
      id: verify
      shell: bash
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FLOOR_ONLY: ${{ inputs.floor-only }}
        INPUT_TEST_COMMAND: ${{ inputs.test-command }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_ARGS: ${{ inputs.args }}
        PULL_TITLE: ${{ github.event.pull_request.title }}
        PULL_BODY: ${{ github.event.pull_request.body }}
      run: '"$GITHUB_ACTION_PATH/.github/action/verify"'
