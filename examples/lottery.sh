#!/bin/sh
# Gives out land by lot, so that being fast is no advantage. It needs curl and jq.
#
#   examples/lottery.sh ASTEROID WISHES
#
# The asteroid must be admin_only, and its other rules bind every wish. WISHES is a JSON array, or one object after
# another, with one wish for each player:
#
#   {"owner":"ada","plot":{"x":0,"y":0,"width":5,"height":5}}
#
# The wishes are shuffled and staked in that order. Whoever finds their land taken gets a free plot nearby.
# Each result is a line of JSON on standard output.
#
# It is safe to run again, also after an interruption. The order is drawn once, and kept in WISHES.draw. Winners keep
# their plots, and nobody wins twice. Land that has been released since goes to the next in the draw.
#
# GRIDSTAKE_URL is the server, and GRIDSTAKE_TOKEN an admin's token if it needs one.
set -eu
export LC_ALL=C

url=${GRIDSTAKE_URL:-http://127.0.0.1:8080}
ref=lottery # An owner has one claim with this ref at most, which makes the stakes idempotent.
max_shift=1000
batch_size=500

if [ $# -ne 2 ]; then
	echo "usage: $0 ASTEROID WISHES" >&2
	exit 2
fi
asteroid=$1 wishes=$2 draw=$2.draw
work=$(mktemp -d "$draw.XXXXXX") # beside the draw, as a link cannot cross file systems
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

# call PATH [OPTION...] leaves the response in $work/response. The token stays out of the process list.
call() {
	path=$1 && shift
	: >"$work/response"
	echo "Authorization: Bearer ${GRIDSTAKE_TOKEN:-}" |
		curl -sS --fail-with-body --max-time 60 -H @- -o "$work/response" "${url%/}$path" "$@" ||
		fail "The lottery has stopped, and can be run again. $(cat "$work/response")"
}

# Only the owner and the plot are copied, so that a wish cannot bring an override with it.
read_wishes() {
	jq -c -s '
		def is_whole: type == "number" and . == floor and fabs <= 2e9;
		def is_wish: (.owner | type == "string" and length <= 128 and length > 0)
			and (.plot | all(.x, .y, .width, .height; is_whole));
		flatten
		| map(if try is_wish catch false then . else error("not a wish: \(tojson)") end)
		| if length == 0 then error("there are no wishes") else . end
		| group_by(.owner)[]
		| if length > 1 then error("\(.[0].owner) has more than one wish") else .[0] end
		| {owner, plot: (.plot | {x, y, width, height})}' <"$wishes" >"$work/wishes" || fail "Correct $wishes."
}

require_admin_only() {
	call "/asteroids/$asteroid"
	jq -e .admin_only "$work/response" >/dev/null ||
		fail "$asteroid is not admin_only, so players could stake ahead of the draw."
}

# These players have won before, but their claim has since expired, or been released, transferred or resized.
find_former_winners() {
	cursor=
	while :; do
		call "/claims/history?asteroid=$asteroid&ref=$ref&type=released&limit=1000&cursor=$cursor"
		jq '.events[] | {(.claim.owner): true}' "$work/response" >>"$work/former"
		cursor=$(jq -r '.next_cursor // empty' "$work/response")
		[ -n "$cursor" ] || break
	done
}

# ln publishes a whole file or none, and never replaces the draw of another run.
draw_once() {
	sort -R "$work/wishes" >"$work/shuffled"
	ln "$work/shuffled" "$draw" 2>"$work/error" || [ -f "$draw" ] || fail "$(cat "$work/error")"
	[ "$(sort "$draw")" = "$(sort "$work/wishes")" ] ||
		fail "$wishes has changed since the draw. Put it back, or delete $draw to draw again."
}

# A failure that is not the wish's own stops the lottery, or later wishes would overtake it.
stake_batch() { # FILE
	jq -c -s '{claims: .}' "$1" >"$work/batch"
	call /claims/batch --data-binary "@$work/batch"
	jq -c --slurpfile stakes "$1" '
		.results | to_entries[] | {owner: $stakes[.key].owner} + (.value |
			if .claim then .claim | {id, plot}
			elif .problem.code | IN("plot_taken", "ref_taken", "quota_reached", "invalid") then .problem | {code, detail}
			else error(.problem.detail) end)' "$work/response" >>"$work/results" ||
		fail "The lottery has stopped, and can be run again."
}

read_wishes
require_admin_only
find_former_winners
draw_once

jq -c -n --slurpfile former "$work/former" --arg asteroid "$asteroid" --arg ref "$ref" --argjson shift "$max_shift" '
	($former | add) as $has_won
	| inputs | select($has_won[.owner] | not) | . + {asteroid: $asteroid, ref: $ref, max_shift: $shift}' \
	<"$draw" >"$work/stakes"
split -a 4 -l "$batch_size" "$work/stakes" "$work/part-"
: >"$work/results"
for part in "$work"/part-*; do
	[ ! -f "$part" ] || stake_batch "$part"
done
cat "$work/results"
jq -r -s '"\(map(select(.id)) | length) of \(length) wishes have a plot."' "$work/results" >&2
