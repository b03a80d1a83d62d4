#!/bin/sh
# Sells land on the asteroid "example-sale". Ada buys a cart of two plots. Bo gets more time, but pays too late.
# It acts as the shop. GRIDSTAKE_URL is the server, and GRIDSTAKE_TOKEN an admin's token if it needs one.
set -eu
url=${GRIDSTAKE_URL:-http://127.0.0.1:8080}

# call METHOD PATH [OPTION...] passes the token on standard input, which keeps it out of the process list.
call() {
	method=$1 path=$2 && shift 2
	echo "Authorization: Bearer ${GRIDSTAKE_TOKEN:-}" | curl -sS --fail-with-body -H @- -X "$method" "$url$path" "$@"
}

# transact CHANGE... makes the changes atomically, shows the response, and leaves the ids of its claims in $ids.
transact() {
	failed=0
	response=$(call POST /claims/transaction -d "{\"changes\":[$(IFS=,; echo "$*")]}" 2>/dev/null) || failed=$?
	printf '%s\n' "${response:-no response from $url}"
	ids=$(echo "$response" | grep -o '"claim":{"id":[0-9]*' | cut -d: -f3)
	return $failed
}

# rejected CHANGE... is transact for changes that the registry should reject. Any other failure needs a retry.
rejected() {
	! transact "$@" && echo "$response" | grep -Eq '"code":"(mismatch|not_found)"'
}

# stake OWNER REF X [FIELD] is the change that holds a plot of 10 x 10.
stake() {
	printf '{"stake":{"asteroid":"example-sale","owner":"%s","ref":"%s","plot":%s%s}}' \
		"$1" "$2" "{\"x\":$3,\"y\":0,\"width\":10,\"height\":10}" "${4:+,$4}"
}

# guarded KIND ID OWNER REF is a confirm or a release that applies only to that order's hold.
guarded() {
	printf '{"%s":{"id":%d,"if":{"owner":"%s","ref":"%s","hold":true}}}' "$@"
}

# settle ID OWNER REF searches the history after a hold, and says whether its order was delivered.
# Only a complete history with no confirm means a refund. An error or redacted data decides nothing.
settle() {
	cursor=
	while page=$(call GET "/claims/history?asteroid=example-sale&type=confirmed&after=$1&cursor=$cursor" \
		-G --data-urlencode "owner=$2" --data-urlencode "ref=$3"); do
		case $page in
		*'"redacted":true'*) break ;;
		*'"type":"confirmed"'*) echo "$3 was delivered"; return ;;
		*'"next_cursor":"'*) cursor=${page##*'"next_cursor":"'}; cursor=${cursor%%'"'*} ;;
		'{"events":[]}') echo "refund $3"; return ;;
		*) break ;;
		esac
	done
	printf 'cannot check %s: %s\n' "$3" "$page" >&2
	return 1
}

echo "Only the shop may change these claims, and buyers have ten minutes to pay. It clears what an earlier run sold:"
call PUT /asteroids/example-sale -d '{"admin_only":true,"hold_seconds":600,"max_claims_per_owner":3}'
call DELETE '/claims?asteroid=example-sale'

echo "Ada orders two plots, and holds both or neither:"
transact "$(stake ada order-1/1 0)" "$(stake ada order-1/2 10)"
set -- $ids
echo "Her payment arrives, so the shop confirms both:"
transact "$(guarded confirm "$1" ada order-1/1)" "$(guarded confirm "$2" ada order-1/2)"
echo "A late notice says that her first card was declined. The guards protect what she has since paid for:"
rejected "$(guarded release "$1" ada order-1/1)" "$(guarded release "$2" ada order-1/2)"
settle "$1" ada order-1/1

echo "Bo orders a plot, and asks for a day to pay. His hold gets a new id, and the land is not free in between:"
transact "$(stake bo order-2/1 20)"
tomorrow=$(date -u -d '+1 day' +%FT%TZ 2>/dev/null || date -u -v+1d +%FT%TZ)
transact "$(guarded release "$ids" bo order-2/1)" "$(stake bo order-2/1 20 "\"expires_at\":\"$tomorrow\"")"
late=$ids
echo "His card is declined, so the shop releases the hold, and Cy buys that plot:"
transact "$(guarded release "$late" bo order-2/1)"
transact "$(stake cy order-3/1 20)"
transact "$(guarded confirm "$ids" cy order-3/1)"

echo "Another payment of Bo's arrives after all. The confirm is rejected, and the history says what to do:"
rejected "$(guarded confirm "$late" bo order-2/1)"
settle "$late" bo order-2/1

echo "The land that was sold:"
call GET '/claims?asteroid=example-sale&format=csv'
