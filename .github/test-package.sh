#!/bin/sh
# Tests one platform's package from release/ on that platform: the Node tests, then an install from its tarballs.
set -eu
platform=$1
release=$PWD/release

npm ci --ignore-scripts
npm run build:js
cp "$release/globgrep-$platform/globgrep.$platform.node" .
(cd __test__ && node --test)

cd "$(mktemp -d)"
echo '{}' > package.json
npm install --offline --ignore-scripts "$release"/globgrep-[0-9]*.tgz "$release/globgrep-$platform"-*.tgz
echo needle > notes.txt
test "$(npx --no globgrep grep needle notes.txt)" = notes.txt:1:needle
