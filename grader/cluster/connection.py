"""Where a Dask scheduler is, and connecting to it. Dask is imported only on connecting."""

import logging
import warnings
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from grader.errors import GraderError

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Scheduler:
    """A TLS file that is not given is looked up in Dask's own configuration."""

    address: str
    tls_ca_file: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None

    def connect(self) -> "Client":
        has_files = bool(self.tls_ca_file or self.tls_cert or self.tls_key)
        address = (
            self.address if "://" in self.address else f"{'tls' if has_files else 'tcp'}://{self.address}"
        )
        is_encrypted = _parts(address)[0] == "tls"
        if not is_private(address) or (has_files and not is_encrypted):
            raise GraderError(
                f"{address} is not encrypted, and would carry the course's secret and solutions. Start the "
                "cluster with TLS, and give a tls:// address with --tls-ca-file, --tls-cert and --tls-key."
            )
        try:
            from distributed import Client, Security
        except ImportError:
            raise GraderError(
                'A cluster needs Dask. Install the grader with its extra: pip install ".[cluster]"'
            ) from None

        # Dask's own account of a lost worker or an odd version would only repeat ours, with tracebacks.
        for name in ("distributed", "distributed.client", "tornado.application", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", module=r"distributed\.")
        files = {
            "tls_ca_file": self.tls_ca_file,
            "tls_client_cert": self.tls_cert,
            "tls_client_key": self.tls_key,
        }
        security = Security(
            require_encryption=is_encrypted, **{name: str(path) for name, path in files.items() if path}
        )
        if is_encrypted and not (security.tls_ca_file and security.tls_client_cert):
            raise GraderError(f"{address} needs --tls-ca-file, --tls-cert and --tls-key.")
        try:
            return Client(address, security=security, timeout=CONNECT_SECONDS, set_as_default=False)
        except OSError as error:
            files_too = ", and that one authority signed its certificate and yours" if is_encrypted else ""
            raise GraderError(
                f"Could not connect to a scheduler at {address}: {error.__cause__ or error}. "
                f"See that it is running there{files_too}."
            ) from None


def disconnect(client: "Client") -> None:
    """Never raises, since an error here would hide the run's own outcome."""
    try:
        client.close()
    except Exception:
        # Closing raises again whatever ended Dask's attempt to reconnect to a lost scheduler.
        # Without this status, it would do so once more when the client is collected.
        client.status = "closed"


def is_private(address: str) -> bool:
    """Whether what is sent to an address is encrypted, or else never leaves the machine."""
    scheme, host = _parts(address)
    try:
        return scheme == "tls" or host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _parts(address: str) -> tuple[str, str]:
    try:
        parts = urlsplit(address)
        if parts.scheme in ("tcp", "tls") and parts.hostname and parts.port:
            return parts.scheme, parts.hostname
    except ValueError:
        pass
    raise GraderError(f"{address} is not a scheduler's address. Write it as tls://HOST:PORT.")
