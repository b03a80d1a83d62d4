#!/bin/sh
# Sells land for money on the asteroid "example-sale". Ada buys a cart of two plots. Bo gets more time, but pays too late.
# It acts as the shop, which is an admin. If the server needs tokens, put an admin's in GRIDSTAKE_TOKEN.
set -eu
url=${GRIDSTAKE_URL:-http://127.0.0.1:8080}

# call METHOD PATH [BODY]
call() {
	curl -sS --fail-with-body -H "Authorization: Bearer ${GRIDSTAKE_TOKEN:-}" -X "$1" "$url$2" -d "${3:-}"
}

# transact CHANGE... makes all of the changes or none, shows the reply, and leaves the ids of its claims in $ids.
transact() {
	failed=0
	reply=$(call POST /claims/transaction "{\"changes\":[$(IFS=,; echo "$*")]}" 2>/dev/null) || failed=$?
	echo "${reply:-no reply from $url}"
	ids=$(echo "$reply" | grep -o '"claim":{"id":[0-9]*' | cut -d: -f3)
	return $failed
}

# refused CHANGE... is transact for changes that the registry should refuse. Any other failure needs a second try.
refused() {
	! transact "$@" && echo "$reply" | grep -Eq '"code":"(mismatch|not_found)"'
}

# stake OWNER REF X [MEMBER] is the change that holds a plot of 10 x 10.
stake() {
	printf '{"stake":{"asteroid":"example-sale","owner":"%s","ref":"%s","plot":[[%d,0],[%d,0],[%d,10],[%d,10]]%s}}' \
		"$1" "$2" "$3" $(($3 + 10)) "$3" $(($3 + 10)) "${4:+,$4}"
}

# guarded KIND ID OWNER REF is a confirm or a release that applies only to that order's hold.
guarded() {
	printf '{"%s":{"id":%d,"if":{"owner":"%s","ref":"%s","hold":true}}}' "$@"
}

# settle ID OWNER REF reads every page of the history after a hold, and says whether its order was delivered.
settle() {
	cursor=
	while :; do
		page=$(curl -fsS -G "$url/claims/history?asteroid=example-sale&after=$1&cursor=$cursor" \
			--data-urlencode "owner=$2" --data-urlencode "ref=$3")
		case $page in
		*'"type":"confirmed"'*) echo "$3 was delivered"; return ;;
		*'"next_cursor":"'*) cursor=${page##*'"next_cursor":"'} cursor=${cursor%%'"'*} ;;
		*) echo "$3 was not delivered: refund it"; return ;;
		esac
	done
}

echo "Only the shop may change these claims, and buyers have ten minutes to pay. It clears what an earlier run sold:"
call PUT /asteroids/example-sale '{"admin_only":true,"hold_seconds":600,"max_claims_per_owner":3}'
call DELETE '/claims?asteroid=example-sale'

echo "Ada orders two plots, and holds both or neither:"
transact "$(stake ada order-1/1 0)" "$(stake ada order-1/2 10)"
set -- $ids
echo "Her payment arrives, so the shop confirms both:"
transact "$(guarded confirm "$1" ada order-1/1)" "$(guarded confirm "$2" ada order-1/2)"
echo "A late notice says that her first card was refused. The guards keep it from ending what she has since paid for:"
refused "$(guarded release "$1" ada order-1/1)" "$(guarded release "$2" ada order-1/2)"
settle "$1" ada order-1/1

echo "Bo orders a plot, and asks for a day to pay. His hold gets a new id, and the land is not free in between:"
transact "$(stake bo order-2/1 20)"
tomorrow=$(date -u -d '+1 day' +%FT%TZ 2>/dev/null || date -u -v+1d +%FT%TZ)
transact "$(guarded release "$ids" bo order-2/1)" "$(stake bo order-2/1 20 "\"expires_at\":\"$tomorrow\"")"
late=$ids
echo "His card is refused, so the shop releases the hold, and Cy buys that plot:"
transact "$(guarded release "$late" bo order-2/1)"
transact "$(stake cy order-3/1 20)"
transact "$(guarded confirm "$ids" cy order-3/1)"

echo "Another payment of Bo's arrives after all. The confirm is refused, and the history says what to do:"
refused "$(guarded confirm "$late" bo order-2/1)"
settle "$late" bo order-2/1

echo "The land that was sold:"
call GET '/claims?asteroid=example-sale&format=csv'
