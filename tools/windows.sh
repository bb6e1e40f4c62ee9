#!/usr/bin/env bash
# Python for Windows, under Wine, in .tools/windows.
#   tools/windows.sh setup              builds it
#   tools/windows.sh python ARGUMENTS   runs it
set -euo pipefail
cd "$(dirname "$0")/.."
rig=$PWD/.tools/windows
python=$rig/python
packages=$python/Lib/site-packages

export WINEPREFIX=$rig/wine WINEDEBUG=-all WINEPATH="Z:$python;Z:$python/Library/bin"
# Python needs the C runtime that it came with, not Wine's. Nothing here needs .NET or a web view.
export WINEDLLOVERRIDES="ucrtbase,msvcp140,msvcp140_1,msvcp140_2,vcruntime140,vcruntime140_1=n,b;mscoree,mshtml,winemenubuilder.exe="

setup() {
  if [ ! -f "$python/python.exe" ]; then
    micromamba create --quiet --yes --prefix "$python" --platform win-64 \
      --override-channels --channel conda-forge python=3.12
  fi
  # micromamba leaves a `lib` beside `Lib`, and Windows cannot tell the two apart.
  rm -rf "$python/lib"
  # With this module, `platform` asks a service that Wine lacks.
  rm -f "$python/DLLs/_wmi.pyd"

  # Wheels written in Rust take random bytes from a library that Wine 8 lacks. This one forwards the call.
  printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$rig/random.def"
  x86_64-w64-mingw32-ld --shared --entry 0 -o "$python/bcryptprimitives.dll" "$rig/random.def"

  .venv/bin/uv pip install --quiet --target "$packages" --python .venv/bin/python \
    --python-platform x86_64-pc-windows-msvc --python-version 3.12 \
    '.[c2pa]' pytest pytest-asyncio pytest-lsp psutil --reinstall-package wmlens

  if [ ! -d "$WINEPREFIX" ]; then
    wineboot --init
    wine winecfg -v win10
  fi
}

case $1 in
  setup) setup ;;
  # Python cannot start under Wine unless its three standard streams are pipes.
  python) shift && true | wine "$python/python.exe" "$@" 2>&1 | cat ;;
esac
