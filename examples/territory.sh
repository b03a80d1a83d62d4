#!/bin/sh
# Asks who owns the points of a board, and who won a game.
set -eu
url=${GRIDSTAKE_URL:-http://127.0.0.1:8080}

echo "The region around one point:"
curl -sS --fail-with-body "$url/territory" -d '{"board":["..B..",".B.B.","B.W.B",".W.W.","..W.."],"point":[0,1]}'

echo "A whole board, as contest text:"
curl -sS --fail-with-body "$url/territory" --data-binary @- <<'BOARD'
2
2 4
.BW.
.BW.
BOARD

echo "The result of a game whose dead stones are not marked:"
curl -sS --fail-with-body "$url/territory/score" --data-binary "@$(dirname "$0")/game.sgf"
