name: moddiff
description: Keep one comment on a pull request that says how it moves the Go module's dependencies.
branding:
  icon: git-pull-request
  color: blue

inputs:
  token:
    description: The token to comment with. If it may not write to pull requests, or is a secret that the job of a fork or of Dependabot does not get, the comment goes to the step summary.
    default: ${{ github.token }}
  module:
    description: The module's directory, or several with one on each line, or ./... for all. By default, the root module and each that the pull request touches.
    default: ""
  key:
    description: A name for this job's comment, if several jobs keep one each.
    default: ""
  preset:
    description: The preset of the checks, minor or patch.
    default: minor
  check:
    description: Whether an error finding fails the step, true or false.
    default: "false"
  vulns:
    description: Whether to look up the vulnerabilities fixed and introduced, true or false.
    default: "false"
  inspect:
    description: Whether to tell what changes inside each bump (built code, licences, capabilities), true or false.
    default: "false"
  args:
    description: More arguments for moddiff comment, separated by white space. No shell reads them.
    default: ""

runs:
  using: composite
  steps:
    # The build runs in the action's own directory and without the token, so no
    # go.mod, go.work or toolchain line of the pull request has a say in it.
    - name: Build moddiff
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOFLAGS: -mod=readonly -trimpath -buildvcs=false
        GOTOOLCHAIN: auto
        GOWORK: "off"
      run: |
        if ! command -v go >/dev/null; then
          echo "moddiff: this action needs the go command: put a step with actions/setup-go before it" >&2
          exit 2
        fi
        cd "$GITHUB_ACTION_PATH"
        GOOS=$(go env GOHOSTOS) GOARCH=$(go env GOHOSTARCH) go build -o "$RUNNER_TEMP/moddiff-action/" ./cmd/moddiff

    - name: Comment
      shell: bash
      env:
        MODDIFF_TOKEN: ${{ inputs.token }}
        INPUT_MODULE: ${{ inputs.module }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_PRESET: ${{ inputs.preset }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_VULNS: ${{ inputs.vulns }}
        INPUT_INSPECT: ${{ inputs.inspect }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        args=("--key=$INPUT_KEY" "--preset=${INPUT_PRESET:-minor}" "--check=${INPUT_CHECK:-false}" "--vulns=${INPUT_VULNS:-false}")
        args+=("--inspect=${INPUT_INSPECT:-false}")
        while read -r dir; do
          [[ -z $dir ]] || args+=("--module=$dir")
        done <<<"$INPUT_MODULE"
        set -f
        for word in $INPUT_ARGS; do
          args+=("$word")
        done
        "$RUNNER_TEMP/moddiff-action/moddiff" comment "${args[@]}"
