"""Pack twinmetrics into one file that any Python from 3.9 on runs without installing anything."""

from __future__ import annotations

import argparse
import io
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ("refimpl", "fastpath", "twinmetrics")

# zipapp's own entry point would drop the exit code.
MAIN = b"import sys\n\nfrom twinmetrics.cli import main\n\nsys.exit(main())\n"


def contents() -> dict[str, bytes]:
    """Source and data, and no bytecode: it suits one Python only, and nobody can review it."""
    files = {"__main__.py": MAIN, "LICENSE": (ROOT / "LICENSE").read_bytes()}
    for package in PACKAGES:
        for path in (ROOT / package).rglob("*"):
            name = path.relative_to(ROOT)
            if path.is_file() and not any(part.startswith((".", "__py")) for part in name.parts):
                files[name.as_posix()] = path.read_bytes()
    return files


def build(target: Path) -> None:
    packed = io.BytesIO()
    packed.write(b"#!/usr/bin/env python3\n")
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(contents().items()):
            entry = zipfile.ZipInfo(name)  # with no date, the same source gives the same bytes
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    target.write_bytes(packed.getvalue())
    target.chmod(0o755)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", type=Path, default=Path("twinmetrics.pyz"))
    target = parser.parse_args().target
    build(target)
    print(f"{target}: {target.stat().st_size:,} bytes")
