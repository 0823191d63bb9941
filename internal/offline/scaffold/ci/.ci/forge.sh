# shellcheck shell=bash disable=SC2034 # .ci/pipeline reads the variables
# What .ci/pipeline needs of GitHub or GitLab. Text reaches their APIs only as JSON that jq made.

if [ -n "${GITLAB_CI:-}" ]; then
	server=$CI_SERVER_URL commit=$CI_COMMIT_SHA branch=${CI_COMMIT_BRANCH:-} job_url=$CI_JOB_URL job_id=$CI_JOB_ID
	api_url=$CI_API_V4_URL project=projects/$CI_PROJECT_ID api_token=${KEELSON_GITLAB_TOKEN:-}
	git_user=gitlab-ci-token git_token=CI_JOB_TOKEN
	update=PUT issue_text=description issue_number=iid closed='{"state_event": "close"}'
else
	server=$GITHUB_SERVER_URL commit=$GITHUB_SHA branch=$GITHUB_REF_NAME job_id=$GITHUB_RUN_ID
	job_url=$server/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID
	api_url=$GITHUB_API_URL project=repos/$GITHUB_REPOSITORY api_token=${GITHUB_TOKEN:-}
	git_user=x-access-token git_token=GITHUB_TOKEN
	update=PATCH issue_text=body issue_number=number closed='{"state": "closed"}'
fi

# Git reads this forge with the job's token, whether a stack file names the repository by HTTPS or by SSH.
# The empty helper drops the runner's own, which could keep this token and offer it to the next job.
host=${server#*://}
export GIT_TERMINAL_PROMPT=0 GIT_CONFIG_COUNT=4 \
	GIT_CONFIG_KEY_0="credential.$server.helper" GIT_CONFIG_VALUE_0='' \
	GIT_CONFIG_KEY_1="credential.$server.helper" \
	GIT_CONFIG_VALUE_1="!f() { echo username=$git_user; echo \"password=\$$git_token\"; }; f" \
	GIT_CONFIG_KEY_2="url.$server/.insteadOf" GIT_CONFIG_VALUE_2="git@$host:" \
	GIT_CONFIG_KEY_3="url.$server/.insteadOf" GIT_CONFIG_VALUE_3="ssh://git@$host/"

# can_post fails on GitLab without a token for its API, which a free project on gitlab.com cannot make for itself.
can_post() {
	if [ -z "${GITLAB_CI:-}" ] || [ -n "$api_token" ]; then return 0; fi
	echo "note: the result is only in this log, since the job has no KEELSON_GITLAB_TOKEN for comments and issues" >&2
	return 1
}

# request TOKEN CURL_ARGUMENT... keeps the token out of the list of processes.
request() {
	curl --silent --show-error --fail --max-time 60 --header @<(printf 'Authorization: Bearer %s\n' "$1") "${@:2}"
}

get() {
	request "${api_token:?pass GITHUB_TOKEN to the job}" --retry 3 "$api_url/$1"
}

# send METHOD PATH takes JSON on standard input. It does not retry, which could post twice.
send() {
	request "$api_token" --request "$1" --header 'Content-Type: application/json' --data-binary @- --output /dev/null "$api_url/$2"
}

# id_token AUDIENCE prints the job's OIDC token.
id_token() {
	if [ -n "${GITLAB_CI:-}" ]; then
		printf %s "$KEELSON_ID_TOKEN"
	else
		request "$ACTIONS_ID_TOKEN_REQUEST_TOKEN" --retry 3 "$ACTIONS_ID_TOKEN_REQUEST_URL&audience=$1" | jq --exit-status --join-output .value
	fi
}

# approvals ENVIRONMENT prints the reviews that let this GitHub run into the environment, one to a line.
approvals() {
	get "$project/actions/runs/$job_id/approvals" | jq --compact-output --arg name "$1" \
		'.[] | select(.state == "approved" and any(.environments[]; (.name | ascii_downcase) == ($name | ascii_downcase)))'
}

own_name() {
	local user='{"username": "github-actions[bot]"}'
	if [ -n "${GITLAB_CI:-}" ]; then user=$(get user); fi
	jq --exit-status --raw-output .username <<<"$user"
}

# find_own LIST KEY MARKER prints KEY of the first item that this token wrote and that starts with MARKER, if any.
# LIST ends in ? or &.
find_own() {
	local me items found page=1
	me=$(own_name)
	while :; do
		items=$(get "${1}per_page=100&page=$page")
		found=$(jq --arg me "$me" --arg key "$2" --arg marker "$3" 'first(.[]
			| select((.user.login // .author.username) == $me and (.body // .description // "" | startswith($marker)))
			| .[$key])' <<<"$items")
		if [ -n "$found" ] || [ "$(jq length <<<"$items")" -lt 100 ]; then
			echo "$found"
			return
		fi
		page=$((page + 1))
	done
}

# comment NUMBER MARKER FILE writes a pull request's one comment with that marker.
comment() {
	local list=$project/issues/$1/comments one=$project/issues/comments id json
	can_post || return 0
	if [ -n "${GITLAB_CI:-}" ]; then
		list=$project/merge_requests/$1/notes
		one=$list
	fi
	id=$(find_own "$list?" id "$2")
	json=$(jq --raw-input --slurp --arg marker "$2" '{body: "\($marker)\n\(.)"}' "$3")
	if [ -n "$id" ]; then send "$update" "$one/$id" <<<"$json"; else send POST "$list" <<<"$json"; fi
}

find_issue() {
	local filter='state=open&creator=github-actions%5Bbot%5D'
	[ -z "${GITLAB_CI:-}" ] || filter='state=opened&scope=created_by_me'
	find_own "$project/issues?$filter&" "$issue_number" "$1"
}

# open_issue MARKER TITLE FILE opens the one issue with that marker, or rewrites it.
open_issue() {
	local number json
	can_post || return 0
	number=$(find_issue "$1")
	json=$(jq --raw-input --slurp --arg marker "$1" --arg title "$2" --arg text "$issue_text" '{title: $title, ($text): "\($marker)\n\(.)"}' "$3")
	if [ -n "$number" ]; then send "$update" "$project/issues/$number" <<<"$json"; else send POST "$project/issues" <<<"$json"; fi
}

close_issue() {
	local number
	can_post || return 0
	number=$(find_issue "$1")
	[ -z "$number" ] || send "$update" "$project/issues/$number" <<<"$closed"
}
