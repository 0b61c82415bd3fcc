#!/usr/bin/env bash
# The body of the GitHub Action. Its inputs come as variables, so that none is ever read as shell code.
set -uo pipefail

token=$FATHOM_TOKEN
# The pull request's own templates can read variables.
unset FATHOM_TOKEN
read -r -d '' -a args <<<"$FATHOM_ARGS"
fathom() { node "$GITHUB_ACTION_PATH/bin/fathom.cjs" "$@"; }
github() { GH_TOKEN=$token gh api "$@"; }

# One comment for each target, which later pushes replace.
post() {
  local marker="<!-- fathom $(printf '%s' "$PWD ${args[*]}" | git hash-object --stdin) -->"
  local issues="repos/$GITHUB_REPOSITORY/issues" earlier
  earlier=$(github --paginate "$issues/$FATHOM_PULL_REQUEST/comments" --jq ".[] | select(.body | startswith(\"$marker\")) | .id") || return
  if [[ -n $earlier ]]; then
    printf '%s\n%s\n' "$marker" "$1" | github -X PATCH "$issues/comments/${earlier%%$'\n'*}" -F body=@- >/dev/null
  else
    printf '%s\n%s\n' "$marker" "$1" | github -X POST "$issues/$FATHOM_PULL_REQUEST/comments" -F body=@- >/dev/null
  fi
}

fathom lint "${args[@]}" -o github --fail-on "$FATHOM_FAIL_ON"
status=$?

if [[ -n $FATHOM_BASE ]]; then
  git cat-file -e "$FATHOM_BASE" 2>/dev/null || git fetch --quiet --depth=1 origin "$FATHOM_BASE"
  report=$(fathom diff "${args[@]}" --base "$FATHOM_BASE" -o markdown)
  [[ $? -lt 2 ]] || status=2
  if [[ -n $report ]]; then
    printf '%s\n' "$report" >>"$GITHUB_STEP_SUMMARY"
    post "$report" || echo "::warning::Fathom could not comment, as on a pull request from a fork. The job summary has the diff."
  fi
fi
exit "$status"
