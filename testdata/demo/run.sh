#!/bin/sh
# run.sh MODDIFF [FLAG...] compares two releases of a made-up module, and plans the next, with no network.
# 1.mod to 3.mod are its go.mod at three commits, shop/ is its code, and modules.txtar has its dependencies.
# vulndb/ is a made-up vulnerability database.
set -eu
moddiff=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
shift
demo=$(cd "$(dirname "$0")" && pwd)
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GOPRIVATE GONOPROXY
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=demo GIT_AUTHOR_EMAIL=demo@example.com GIT_AUTHOR_DATE=2024-04-01T12:00:00Z
export GIT_COMMITTER_NAME=demo GIT_COMMITTER_EMAIL=demo@example.com GIT_COMMITTER_DATE=2024-04-01T12:00:00Z
cp -R "$demo/shop" "$tmp/shop"
(cd "$demo" && "${GO:-go}" run ../../tools/demoproxy modules.txtar "$tmp/proxy") >"$tmp/shop/go.sum"
export GOENV=off GOSUMDB=off GOPROXY="file://$tmp/proxy" GOMODCACHE="$tmp/gomodcache" MODDIFF_CACHE="$tmp/cache"
export GOVULNDB="$demo/vulndb"

commit() {
	cp "$demo/$1" go.mod
	git add .
	git commit -q -m "$2"
}

cd "$tmp/shop"
git -c init.defaultBranch=main init -q
commit 1.mod 'Open the shop'
git tag v1.0.0
commit 2.mod 'Bump router to v1.5.0 (#41)'
commit 3.mod 'Bump store to v0.8.2 (#44)'
git tag v1.0.1

show() {
	echo "\$ moddiff $*"
	"$moddiff" "$@"
}

if [ $# -gt 0 ]; then
	show v1.0.0 v1.0.1 "$@"
else
	show v1.0.0 v1.0.1 -o table --imports
	echo
	show v1.0.0 v1.0.1 -o markdown
	echo
	show v1.0.0 v1.0.1 -o table --explain
	echo
	show plan -o table
fi
