"""Compiles the extensions. All else is in pyproject.toml."""

import os
import sysconfig
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCE = Path("src")

# The kernels count on inlining to turn their tile sizes into constants.
INLINE = {"unix": "inline __attribute__((always_inline))", "msvc": "__forceinline"}
# A sentence must round alike in a bundle and alone, so the compiler may fuse no multiply and add.
AS_WRITTEN = {"unix": ["-ffp-contract=off"], "msvc": []}
# Otherwise GCC makes no vectors of the encoder's loops that clip. It changes no value.
NO_TRAPS = {"unix": ["-fno-trapping-math"], "msvc": []}
COMMON_FLAGS = {
    "unix": ["-O3", "-g0", "-fno-math-errno", "-fno-wrapv"],
    "msvc": ["/O2", "/std:c11"],
}
AVX2 = ["-mavx2", "-mfma", "-mbmi", "-mbmi2"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512dq", "-mavx512vl"]
VECTOR_FLAGS = {
    "avx2": {"unix": AVX2, "msvc": ["/arch:AVX2"]},
    "avx512": {"unix": AVX512, "msvc": ["/arch:AVX512"]},
    "vnni": {"unix": [*AVX512, "-mavx512bw", "-mavx512vnni"], "msvc": ["/arch:AVX512"]},
}


def instruction_set(name: str) -> str:
    return name.rpartition(".")[2].partition("_")[0]


def targets_x86_64() -> bool:
    target = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
    return target.endswith(("x86_64", "amd64")) and "arm64" not in target


def extension(path: Path) -> Extension:
    macros: list[tuple[str, str | None]] = [("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")]
    if path.stem.endswith("float64"):
        macros.append(("CHAINTAG_FLOAT64", None))
    headers = sorted(path.parents[1].glob("*.h")) if path.parent.name == "builds" else []
    return Extension(
        ".".join(path.relative_to(SOURCE).with_suffix("").parts),
        [path.as_posix()],
        include_dirs=[numpy.get_include(), *(x.parent.as_posix() for x in headers)],
        define_macros=macros,
        depends=[x.as_posix() for x in headers],
    )


class BuildExtensions(build_ext):
    def build_extensions(self) -> None:
        compiler = "msvc" if self.compiler.compiler_type == "msvc" else "unix"
        for module in self.extensions:
            vector_flags = VECTOR_FLAGS.get(instruction_set(module.name), {}).get(compiler, [])
            module.extra_compile_args = COMMON_FLAGS[compiler] + vector_flags
            if ".builds." in module.name:
                module.define_macros.append(("CYTHON_INLINE", INLINE[compiler]))
                module.extra_compile_args += AS_WRITTEN[compiler]
            if ".encoder.builds." in module.name:
                module.extra_compile_args += NO_TRAPS[compiler]
        self.parallel = self.parallel or os.cpu_count()
        super().build_extensions()


setup(
    ext_modules=cythonize(
        [
            extension(path)
            for path in sorted(SOURCE.rglob("*.pyx"))
            if targets_x86_64() or instruction_set(path.stem) not in VECTOR_FLAGS
        ],
        build_dir="build/cython",
        include_path=[SOURCE.as_posix()],
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
            "freethreading_compatible": True,
        },
    ),
    cmdclass={"build_ext": BuildExtensions},
)
