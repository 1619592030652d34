"""Builds the wheel and the source archive (PEP 517). It needs no other package, so pip can build without an index.

The setting `build-dir` names a CMake build folder to use and keep.
"""

import base64
import hashlib
import re
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = "CMakeLists.txt LICENSE README.md cmake docs examples include pyproject.toml python src".split()

Settings = dict[str, str] | None


def _version() -> str:
    return str(re.findall(r"project\(Swell VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())[0])


def _metadata() -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    fields = [
        "Metadata-Version: 2.1",
        f"Name: {project['name']}",
        f"Version: {_version()}",
        f"Summary: {project['description']}",
        f"License: {project['license']}",
        f"Requires-Python: {project['requires-python']}",
        *(f"Requires-Dist: {name}" for name in project["dependencies"]),
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join([*fields, "", (ROOT / project["readme"]).read_text()])


def _build_and_install(build: Path, prefix: Path) -> None:
    if not shutil.which("cmake") or not shutil.which("llvm-config-22"):
        raise SystemExit("Building Swell needs CMake and LLVM 22. On Debian 12: scripts/install-dependencies build")
    if not (build / "CMakeCache.txt").exists():
        generator = "Ninja" if shutil.which("ninja") else "Unix Makefiles"
        subprocess.run(["cmake", "-S", ROOT, "-B", build, "-G", generator, "-DSWELL_BUILD_TESTS=OFF"], check=True)
    subprocess.run(["cmake", "--build", build, "--target", "swell", "swell_shared"], check=True)
    subprocess.run(["cmake", "--install", build, "--prefix", prefix, "--strip"], check=True)


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    stem, tag = f"swell-{_version()}", f"py3-none-{re.sub(r'[-.]', '_', sysconfig.get_platform())}"
    package = ROOT / "python"
    files = {
        str(path.relative_to(package)): path.read_bytes()
        for path in sorted(package.rglob("*"))
        if path.suffix in (".py", ".pth", ".typed")
    }
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch) / "prefix"
        _build_and_install(Path((config_settings or {}).get("build-dir", f"{scratch}/build")), prefix)
        files["swell/libswell.so.0"] = next(prefix.rglob("libswell.so.0")).read_bytes()
        files[f"{stem}.data/scripts/swell"] = (prefix / "bin/swell").read_bytes()
        for path in sorted((prefix / "share").rglob("*")):
            if path.is_file():
                files[f"{stem}.data/data/{path.relative_to(prefix)}"] = path.read_bytes()
    about = f"{stem}.dist-info"
    files[f"{about}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    files[f"{about}/METADATA"] = _metadata().encode()
    files[f"{about}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: swell\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    record = "".join(_record_line(name, content) for name, content in files.items()) + f"{about}/RECORD,,\n"
    files[f"{about}/RECORD"] = record.encode()

    wheel_name = f"{stem}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory) / wheel_name, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if ".data/scripts/" in name else 0o100644) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel_name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    stem = f"swell-{_version()}"
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(f"{sdist_directory}/{stem}.tar.gz", "w:gz") as archive:
        for name in SOURCES:
            archive.add(ROOT / name, f"{stem}/{name}", filter=lambda item: None if "__pycache__" in item.name else item)
        (metadata := Path(scratch) / "PKG-INFO").write_text(_metadata())
        archive.add(metadata, f"{stem}/PKG-INFO")
    return f"{stem}.tar.gz"
