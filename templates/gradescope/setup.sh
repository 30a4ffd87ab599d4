#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
umask 022  # Students' code runs as another user, who must be able to read Python and its libraries.
source="$(cd "$(dirname "$0")" && pwd)"
home="${GRADER_INSTALL:-/opt/grader}"
export PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin  # Not a Python under /root.

if ! python3 -m pip --version >/dev/null 2>&1 || ! ldconfig -p | grep libseccomp.so.2 >/dev/null; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3-pip libseccomp2
fi

# The default image has Python 3.10. uv uses the right version if the image has it, and fetches it otherwise.
python3 -m pip install --quiet --no-cache-dir --upgrade --target "$home/tools" 'uv>=0.8,<1'
export UV_PYTHON_INSTALL_DIR="$home/python" UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
"$home/tools/bin/uv" venv --no-project --clear --python "$(cat "$source/python-version")" "$home/env"
"$home/tools/bin/uv" pip install --python "$home/env/bin/python" "$source"/*.whl -r "$source/requirements.txt"
chmod -R go+rX "$home"
chmod go-rwx "$source"

# Fail now, and not at the first submission, unless the reference earns full marks here.
"$home/env/bin/python" -P -m grader.export.gradescope_run --rehearse "$source"
