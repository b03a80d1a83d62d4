#!/usr/bin/env bash
# Carries the live claims of a corrupt journal over to a restored or a new one. docs/operations.md has the steps.
#
#   salvage.sh save URL FOLDER         reads them from a server that has stopped writing
#   salvage.sh bring-back URL FOLDER   makes another server's claims and rules equal to them
#
# It needs curl and jq. If the server asks for tokens, put an admin's in GRIDSTAKE_TOKEN.
set -euo pipefail
umask 077 # The files hold owners and refs.

fail() { echo "salvage: $*" >&2; exit 1; }

# The token goes through a file, since every user of the machine can see a command's arguments.
call() { curl -fsS -H "@$scratch/headers" "$@"; }

# export_claims writes the server's claims to a file. Unlike the JSON list, which would be redacted, the CSV export is
# either complete or rejected.
export_claims() {
  call "$url/claims?format=csv" >"$1" ||
    fail "the export failed; after 401 or 403, set GRIDSTAKE_TOKEN to an admin's token," \
      "or unset it if the server takes no tokens"
}

save() {
  [[ ! -e $folder ]] || fail "$folder exists already"
  if call "$url/readyz" &>/dev/null; then
    fail "the server still takes changes, which would be lost"
  fi
  mkdir "$scratch/saved"
  export_claims "$scratch/saved/claims.csv"
  local page cursor=
  while :; do
    page=$(call -G "$url/asteroids" ${cursor:+--data-urlencode "cursor=$cursor"})
    jq -c '.asteroids[]' <<<"$page" >>"$scratch/saved/asteroids.jsonl"
    cursor=$(jq -r '.next_cursor // ""' <<<"$page")
    [[ $cursor ]] || break
  done
  date -u +%Y-%m-%dT%H:%M:%S.999Z >"$scratch/saved/saved-at"
  cp -R "$scratch/saved" "$folder"
  echo "saved $(($(wc -l <"$folder/claims.csv") - 1)) claims"
}

# only_in prints, as JSON, the claims of one export that another lacks. It ignores ids, and holds that have ended.
only_in() {
  awk '{ row = substr($0, index($0, ",")) } NR == FNR { other[row]; next } !(row in other)' "$2" "$1" | jq -Rc '
    def unquoted: .[1:-1] | split("\"\"") | join("\"");
    def name: unquoted | if test("^\u0027+[-=+@＝＋－＠]") then .[1:] else . end;
    [scan("(\"(?:[^\"]|\"\")*\"|[^,\"]*),")[0]] as [$id, $asteroid, $owner, $ref, $x, $y, $width, $height, $staked_at, $expires_at]
    | ([$x, $y, $width, $height] | map(tonumber)) as [$x, $y, $width, $height]
    | select($expires_at == "" or $expires_at > (now | todate))
    | {$id, asteroid: ($asteroid | name), owner: ($owner | name), ref: ($ref | name), $staked_at, $expires_at,
       plot: [[$x, $y], [$x + $width, $y], [$x, $y + $height], [$x + $width, $y + $height]]}
    | with_entries(select(.value != ""))'
}

# compare lists the claims that only the server has in "extra", and those that it lacks in "missing".
compare() {
  export_claims "$scratch/server.csv"
  only_in "$scratch/server.csv" "$folder/claims.csv" >"$scratch/extra"
  only_in "$folder/claims.csv" "$scratch/server.csv" >"$scratch/missing"
}

# put_rules gives each asteroid its saved rules, with those of a JSON object in their place, and removes any other.
put_rules() {
  local none='{"bounds":null, "opens_at":null, "closes_at":null, "max_side":null, "max_claims_per_owner":null,
    "hold_seconds":null, "allow_overlaps":null, "admin_only":null}'
  jq -r --argjson none "$none" --argjson over "$1" '"\(.name | @uri) \($none + . + $over)"' "$folder/asteroids.jsonl" |
    while read -r name rules; do
      call -X PUT "$url/asteroids/$name" -d "$rules" >/dev/null || exit
    done
}

stake_missing() {
  split -l 1000 -a 6 "$scratch/missing" "$scratch/batch."
  for batch in "$scratch"/batch.*; do
    jq -sc '{claims: map(del(.id) | .override = true)}' "$batch" | call "$url/claims/batch" --data-binary @- |
      jq -r '.results[].problem // empty | "rejected: \(.detail)"' || return
  done
}

bring_back() {
  [[ -s $folder/saved-at ]] || fail "$folder has no saved claims"
  [[ ! -e $folder/done ]] || fail "$folder has been brought back already, and doing it again would undo every change since"
  call --retry 600 --retry-delay 1 --retry-connrefused "$url/readyz" &>/dev/null || fail "$url did not get ready"
  compare
  local newer staked=true
  newer=$(jq -c --arg saved "$(<"$folder/saved-at")" 'select(.staked_at > $saved)' "$scratch/extra")
  [[ -z $newer ]] || fail "these claims were granted after the save; release them, or restore again:"$'\n'"$newer"
  if [[ ${GRIDSTAKE_TOKEN:-} && $(jq 'select(.owner == null) | .id' "$scratch/missing") ]]; then
    fail "some claims have no owner, and would become the token's; unset GRIDSTAKE_TOKEN, and start the server" \
      "without tokens, on a new store if this one was written under tokens"
  fi
  warning="let nobody use this server until bring-back has succeeded: it may lack claims, or allow overlaps"
  echo "releasing $(($(wc -l <"$scratch/extra"))) claims, and staking $(($(wc -l <"$scratch/missing")))"

  # A hold may expire meanwhile and get 404, so the comparison judges the releases, and their statuses do not.
  jq -r --arg url "$url" '"url = \($url)/claims/\(.id)"' "$scratch/extra" >"$scratch/releases"
  [[ ! -s $scratch/releases ]] || call -X DELETE --config "$scratch/releases" || true
  compare
  [[ ! -s $scratch/extra ]] || fail "some claims could not be released"

  if [[ -s $scratch/missing ]]; then
    # Saved claims may overlap, if their asteroid once allowed that.
    put_rules '{"allow_overlaps":true}' && stake_missing || staked=false
  fi
  put_rules '{}'
  compare
  if ! $staked || [[ -s $scratch/extra || -s $scratch/missing ]]; then
    fail "the server's claims still differ from the saved ones; fix the cause, and run this again"
  fi
  touch "$folder/done"
  warning=
  echo "the server has exactly the saved claims"
}

usage="usage: salvage.sh save|bring-back URL FOLDER"
(($# == 3)) || fail "$usage"
url=$2 folder=$3 scratch=$(mktemp -d) warning=
trap 'rm -rf "$scratch"; [[ -z $warning ]] || echo "salvage: $warning" >&2' EXIT
echo "${GRIDSTAKE_TOKEN:+Authorization: Bearer $GRIDSTAKE_TOKEN}" >"$scratch/headers"
case $1 in
  save) save ;;
  bring-back) bring_back ;;
  *) fail "$usage" ;;
esac
