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

outputs:
  artifact:
    description: After a push to the default branch, the name under which to upload the file at path, so that later jobs compile nothing. Empty if there is nothing new to upload.
    value: ${{ steps.pack.outputs.artifact }}
  path:
    description: The file to upload, which holds moddiff and its cache.
    value: ${{ steps.pack.outputs.path }}

# moddiff and its cache pass from job to job as an artifact, and never through actions/cache:
#
#   - A pull request's job looks in the pull request's own scope first, where its
#     code can write from any other job. The same holds in a merge queue, and the
#     cache of Gitea's runner has no scopes by branch.
#   - Checking what was restored is too late, as the archive may write to any path.
#
# An artifact belongs to one run, so its origin is known before a byte is read.
#
# The action uses no other action, which a forge might lack or a policy forbid.
runs:
  using: composite
  steps:
    - name: Fetch moddiff
      id: fetch
      shell: bash
      env:
        JOB_TOKEN: ${{ github.token }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        if ! command -v go >/dev/null; then
          echo "moddiff: this action needs the go command: put a step with actions/setup-go before it" >&2
          exit 2
        fi
        cd "$RUNNER_TEMP"
        rm -rf moddiff-action
        mkdir moddiff-action
        if [[ $GITHUB_EVENT_NAME == push && $GITHUB_REF == "refs/heads/$DEFAULT_BRANCH" ]]; then
          echo "trusted=true" >>"$GITHUB_OUTPUT"
        fi
        if [[ -n $GITEA_ACTIONS$FORGEJO_ACTIONS$FORGEJO_EVENT_PATH || $GITHUB_API_URL == */api/v1 ]]; then
          exit 0
        fi
        if ! hash curl git jq tar unzip; then
          echo "moddiff: without that program, every job compiles moddiff"
          exit 0
        fi

        # The name stands for all that decides the program: its source, the platform and Go.
        source_hash() {
          cd "$GITHUB_ACTION_PATH"
          find . -name .git -prune -o -type f -print | LC_ALL=C sort >"$RUNNER_TEMP/moddiff-files"
          cat "$RUNNER_TEMP/moddiff-files"
          GIT_DIR=$RUNNER_TEMP/none git hash-object --no-filters --stdin-paths <"$RUNNER_TEMP/moddiff-files"
        }
        name=moddiff-$({ GOTOOLCHAIN=local GOWORK=off go version; source_hash; } | git hash-object --stdin)
        echo "name=$name" >>"$GITHUB_OUTPUT"

        # The token is on no command line, and curl does not send it on to the host of a redirect.
        api() {
          curl --fail --silent --show-error --location --max-time 60 --header @- \
            "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/actions/$1" <<<"Authorization: Bearer $JOB_TOKEN"
        }
        candidates() {
          api "artifacts?name=$name&per_page=100" | jq --raw-output '
            .artifacts
            | map(select(.expired == false and .workflow_run.head_branch == env.DEFAULT_BRANCH))
            | map(select(.workflow_run.head_repository_id == .workflow_run.repository_id))
            | sort_by(.created_at) | reverse | .[:5][]
            | "\(.id) \(.workflow_run.id)"' | tr -d '\r'
        }
        # Any run can upload under that name. The branch alone proves nothing: a fork's may have
        # the same name, and a run on workflow_run or issue_comment may execute a pull request.
        is_push_to_default_branch() {
          api "runs/$1" | jq --exit-status '
            .event == "push"
            and .head_branch == env.DEFAULT_BRANCH
            and .head_repository.full_name == env.GITHUB_REPOSITORY' >/dev/null
        }
        unpack() {
          api "artifacts/$1/zip" >moddiff.zip && unzip -p moddiff.zip moddiff.tar | tar -xf - -C moddiff-action
        }
        while read -r artifact run; do
          is_push_to_default_branch "$run" || continue
          if unpack "$artifact"; then
            echo "moddiff: using the program and cache of run $run"
            echo "found=true" >>"$GITHUB_OUTPUT"
            exit 0
          fi
          rm -rf moddiff-action/*
        done < <(candidates)
        echo "moddiff: compiling, as no push to $DEFAULT_BRANCH has uploaded $name, or the job lacks 'actions: read'"

    # The build runs in the action's own directory and without the token, so no
    # go.mod, go.work or toolchain line of the pull request has a say in it.
    - name: Build moddiff
      if: steps.fetch.outputs.found != 'true'
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOFLAGS: -mod=readonly -trimpath -buildvcs=false
        GOTOOLCHAIN: auto
        GOWORK: "off"
      run: |
        cd "$GITHUB_ACTION_PATH"
        GOOS=$(go env GOHOSTOS) GOARCH=$(go env GOHOSTARCH) go build -o "$RUNNER_TEMP/moddiff-action/" ./cmd/moddiff

    - name: Comment
      shell: bash
      env:
        IS_PUSH: ${{ steps.fetch.outputs.trusted }}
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
        # A push has no pull request to comment on, unless the arguments name one or ask for a preview.
        has_target=
        for word in $INPUT_ARGS; do
          args+=("$word")
          [[ ${word%%=*} != --pr && ${word%%=*} != --dry-run ]] || has_target=true
        done
        if [[ $IS_PUSH == true && -z $has_target ]]; then
          exit 0
        fi
        if [[ -z $MODDIFF_CACHE && -d $RUNNER_TEMP/moddiff-action/cache ]]; then
          export MODDIFF_CACHE=$RUNNER_TEMP/moddiff-action/cache
        fi
        "$RUNNER_TEMP/moddiff-action/moddiff" comment "${args[@]}"

    - name: Pack moddiff for later jobs
      id: pack
      if: steps.fetch.outputs.trusted == 'true' && steps.fetch.outputs.name != ''
      shell: bash
      env:
        NAME: ${{ steps.fetch.outputs.name }}
        PRIVATE: ${{ github.event.repository.private }}
      run: |
        dir=$RUNNER_TEMP/moddiff-action
        # An artifact is replaced when a dependency moves, and each week, before it expires.
        stamp=$({ date -u +%G-%V; git ls-files --stage '*go.mod' '*go.sum' || true; } | git hash-object --stdin)
        if [[ -f $dir/stamp && $(<"$dir/stamp") == "$stamp" ]]; then
          exit 0
        fi
        echo "$stamp" >"$dir/stamp"

        # Whoever can read the repository can read the artifact, and the cache describes dependencies.
        # So a public repository's has only what the default proxy serves.
        private_sources=
        if [[ $PRIVATE != true ]]; then
          export GOVCS='*:off' GOMODCACHE=$RUNNER_TEMP/moddiff-modules
          private_sources=$(cd "$dir" && go env -changed GOPROXY GOPRIVATE GONOPROXY || echo unknown)
        fi
        if [[ -z $private_sources ]]; then
          MODDIFF_CACHE=$dir/cache "$dir/moddiff" list --imports --allow-incomplete --module=./... HEAD >/dev/null ||
            echo "moddiff: later jobs will download what is missing"
        else
          rm -rf "$dir/cache"
        fi

        # Artifacts count against a quota, so the largest zips go once all take 64 MiB.
        # Their indexes stay, and so only a bump of such a module needs its zip again.
        cd "$dir"
        find . -name 'file-*' -exec du -k {} + | sort -n | awk '(kib += $1) > 65536 { print $2 }' | xargs rm -f
        tar -cf - . >"$RUNNER_TEMP/moddiff.tar"
        echo "artifact=$NAME" >>"$GITHUB_OUTPUT"
        echo "path=$RUNNER_TEMP/moddiff.tar" >>"$GITHUB_OUTPUT"
