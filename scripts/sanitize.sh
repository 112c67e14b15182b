#!/usr/bin/env bash
# Builds a copy with AddressSanitizer and UndefinedBehaviorSanitizer, and runs Python on it. Needs Linux and GCC.
set -euo pipefail
python=${1:?usage: sanitize.sh PYTHON ARGUMENT...}
target=$PWD/build/sanitize

sanitizers="-fsanitize=address,undefined -fno-sanitize-recover=undefined"
CFLAGS="$sanitizers -fno-omit-frame-pointer" LDFLAGS=$sanitizers \
    "$python" setup.py --quiet build --build-base "$target" --build-lib "$target/lib"

# libFuzzer must come first, or the sanitizer's own hooks would keep all coverage from it.
fuzzer=
if [[ ${2-} == */fuzz.py ]]; then
    fuzzer=$target/libfuzzer.so
    archive=$("$python" -c "import atheris; print(atheris.path())")/libclang_rt.fuzzer_no_main.a
    g++ -shared -o "$fuzzer" -Wl,--whole-archive "$archive" -Wl,--no-whole-archive
fi

LD_PRELOAD="$fuzzer $(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)" \
    ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0 \
    PYTHONMALLOC=malloc PYTHONPATH=$target/lib:tests "$@"
