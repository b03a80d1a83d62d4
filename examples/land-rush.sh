#!/bin/sh
# Opens an asteroid and sends a crowd at it. Open the address that this prints to watch the map fill.
#
#   examples/land-rush.sh [STAKES]     from 1 to 100000; 3000 by default
#
# GRIDSTAKE_URL is the server, GRIDSTAKE_TOKEN an admin's token if it needs one, and
# GRIDSTAKE_ASTEROID the asteroid, whose bounds and max_side this sets (land-rush by default).
set -eu

url=${GRIDSTAKE_URL:-http://127.0.0.1:8080}
url=${url%/}
asteroid=${GRIDSTAKE_ASTEROID:-land-rush}
stakes=${1:-3000}
wave=50 # stakes in flight at once

case $stakes in
*[!0-9]* | 0* | ???????*) stakes=0 ;;
esac
if [ "$stakes" -lt 1 ] || [ "$stakes" -gt 100000 ] || [ $# -gt 1 ]; then
	echo "usage: $0 [STAKES from 1 to 100000]" >&2
	exit 2
fi

# The land grows with the crowd, so that there is always a fight for it.
width=30 height=20
while [ $((width * height)) -lt $((stakes * 5)) ]; do
	width=$((width + 3)) height=$((height + 2))
done

# Prints one request as curl's --config reads it, which also keeps the token out of the process list.
request() { # METHOD PATH [BODY]
	printf 'request = %s\nurl = "%s%s"\nsilent\nshow-error\n' "$1" "$url" "$2"
	[ -z "${3:-}" ] || printf 'header = "Content-Type: application/json"\ndata = %s\n' "$3"
	[ -z "${GRIDSTAKE_TOKEN:-}" ] || printf 'header = "Authorization: Bearer %s"\n' "$GRIDSTAKE_TOKEN"
}

# Sets roll to a number below $1. POSIX sh has no $RANDOM.
roll() {
	seed=$((seed * 48271 % 2147483647))
	roll=$((seed % $1))
}

# Prints the requests of $1 prospectors, each for a plot of their own choosing.
prospectors() {
	left=$1
	while [ "$left" -gt 0 ]; do
		roll 7 && w=$((roll + 2))
		roll 7 && h=$((roll + 2))
		roll $((width - w + 1)) && x=$roll
		roll $((height - h + 1)) && y=$roll
		roll 12 && set -- ada bo cy di ed flo gus hal ivy jo kit lu && shift "$roll"
		plot="[[$x,$y],[$((x + w)),$y],[$x,$((y + h))],[$((x + w)),$((y + h))]]"
		request POST /claims "{\"asteroid\":\"$asteroid\",\"owner\":\"$1\",\"plot\":$plot}"
		printf 'output = /dev/null\nwrite-out = "%%{http_code}\\n"\n'
		left=$((left - 1))
		[ "$left" -eq 0 ] || echo next
	done
}

rules="{\"bounds\":{\"x\":0,\"y\":0,\"width\":$width,\"height\":$height},\"max_side\":8}"
response=$(request PUT "/asteroids/$asteroid" "$rules" | curl --config -)
case $response in
*'"claim_count"'*) ;;
*) echo "The asteroid was not opened: $response" >&2 && exit 1 ;;
esac

echo "$asteroid is open, $width by $height. Watch it at $url/#claims/$asteroid"
watched=false
if [ -t 0 ] && [ -t 1 ]; then
	watched=true
	printf 'Press Enter to send the crowd. '
	read -r _
fi

sent=0 granted=0 rejected=0 failed=0
while [ "$sent" -lt "$stakes" ]; do
	size=$((stakes - sent < wave ? stakes - sent : wave))
	seed=$((($$ * 100003 + sent * 7919) % 2147483646 + 1)) # anew for each wave, whose rolls are lost with its subshell
	for status in $(prospectors "$size" | curl --parallel --no-progress-meter --config -); do
		case $status in
		201) granted=$((granted + 1)) ;;
		200 | 409) rejected=$((rejected + 1)) ;;
		*) failed=$((failed + 1)) ;;
		esac
	done
	sent=$((sent + size))
	if $watched; then sleep 0.1 2>/dev/null || :; fi # or it is all over in a blink
done

echo "$sent stakes: $granted granted, $rejected too late for their plot, $failed failed."
echo "Last:    $(request GET "/claims/last?asteroid=$asteroid" | curl --config -)"
echo "Longest: $(request GET "/claims/longest?asteroid=$asteroid" | curl --config -)"
[ "$failed" -eq 0 ]
