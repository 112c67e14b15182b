#!/usr/bin/env bash
# Installs from an sdist, a wheel built from it, and the git repository, each into a new
# environment outside the checkout, and runs the README's first example.
set -euo pipefail
python=${1:?usage: check_installs.sh PYTHON}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$python" -m build --outdir "$scratch" . >"$scratch/log" 2>&1 || { cat "$scratch/log"; exit 1; }
for source in "$scratch"/*.whl "$scratch"/*.tar.gz "git+file://$PWD"; do
    "$python" -m venv --clear "$scratch/env"
    "$scratch/env/bin/pip" install --quiet "$source"
    (cd "$scratch" && echo "They can't fish here." | env/bin/chaintag tag | grep -x $'fish\tVERB')
    "$scratch/env/bin/chaintag" train examples/entities-train.jsonl --encoder en -o "$scratch/model" 2>/dev/null
    echo "works: ${source##*/}"
done
