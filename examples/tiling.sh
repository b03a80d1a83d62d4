#!/bin/sh
# Tiles three boards with L-trominoes.
set -eu
url=${GRIDSTAKE_URL:-http://127.0.0.1:8080}

echo "A 4 x 4 board that lacks its top-left square:"
curl -sS --fail-with-body "$url/tiling" -d '{"size":4,"defect":[0,0]}'

echo "A whole 9 x 5 rectangle, as a grid of tile numbers:"
curl -sS --fail-with-body "$url/tiling?format=text" -d '{"width":9,"height":5}'

echo "One corner of a board that is 2^52 squares a side:"
curl -sS --fail-with-body "$url/tiling?format=text" -d '{"k":52,"defect":[5,3],"window":{"x":0,"y":0,"width":8,"height":8}}'
