#!/bin/sh
# Stakes two plots, and asks the three classic questions. It is idempotent: a second run changes nothing.
# GRIDSTAKE_URL is the server, and GRIDSTAKE_TOKEN an admin's token if it needs one.
set -eu
url=${GRIDSTAKE_URL:-http://127.0.0.1:8080}

# call PATH [OPTION...] passes the token on standard input, which keeps it out of the process list.
call() {
	path=$1 && shift
	echo "Authorization: Bearer ${GRIDSTAKE_TOKEN:-}" | curl -sS -H @- "$url$path" "$@"
}

echo "Ada stakes plot A:"
call /claims --fail-with-body -d '{"owner":"ada","plot":[[1,1],[2,1],[1,2],[2,2]]}'

echo "Bo stakes plot B:"
call /claims --fail-with-body -d '{"owner":"bo","plot":[[10,1],[20,1],[10,2],[20,2]]}'

echo "Cy wants part of B, and is shown the claim in the way:"
call /claims -d '{"owner":"cy","plot":[[15,0],[16,0],[15,5],[16,5]]}'

echo "A is staked, but is not the last claim:"
call '/claims/check?plot=1,1,2,1,1,2,2,2' --fail-with-body

echo "B has the longest side:"
call /claims/longest --fail-with-body
