"""Confines a child on Linux, without privilege.

Landlock limits which files it can open. A seccomp allow-list refuses everything else that reaches outside:
sockets, new processes, signals, changes of mode. Root without Landlock becomes an unused user instead.
All that is slow is prepared once, in the fork server.
"""

import ctypes
import errno
import fcntl
import os
import resource
import socket
import termios
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal

import py_landlock as landlock
from py_landlock.abi import get_supported_fs
from py_landlock.prctl import set_no_new_privs

Grant = tuple[str, int]

_READ_FILE, _READ_DIR = int(landlock.AccessFs.READ_FILE), int(landlock.AccessFs.READ_DIR)
_READ_AND_WRITE = _READ_FILE | int(landlock.AccessFs.WRITE_FILE)
_NOT_SPECIAL = ~int(
    landlock.AccessFs.EXECUTE
    | landlock.AccessFs.MAKE_CHAR
    | landlock.AccessFs.MAKE_BLOCK
    | landlock.AccessFs.MAKE_SOCK
    | landlock.AccessFs.MAKE_FIFO
    | landlock.AccessFs.MAKE_SYM
)
_HARMLESS_CALLS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendto recvfrom
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    ftruncate fsync fdatasync fadvise64 sendfile flock getsockname getsockopt
    brk mmap munmap mremap mprotect madvise msync mbind membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall setitimer getitimer alarm pause
    futex set_robust_list rseq set_tid_address sched_yield sched_getaffinity getcpu exit exit_group
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname getrandom
    getpid getppid gettid getuid geteuid getgid getegid getgroups
"""
_OPTIMISE = 8
_CLONE_THREAD = 0x10000
_SOCKET_TYPE_MASK = 0xF
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 1, 22, 2
_CAPABILITY_VERSION_3 = 0x20080522
_BPF_INSTRUCTION_BYTES = 8
_FIRST_UNUSED_USER, _UNUSED_USERS = 61000, 4000

_libc = ctypes.CDLL(None, use_errno=True)
_prctl, _capset = _libc.prctl, _libc.capset
_prctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_void_p, ctypes.c_ulong, ctypes.c_ulong]
_CAPABILITY_HEADER = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
_NO_CAPABILITIES = (ctypes.c_uint32 * 6)()


class Unavailable(Exception):
    """Why this machine cannot confine."""


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class Confinement:
    def __init__(self, readable: list[str], hidden: list[str], scratch_root: str) -> None:
        self.kind: Literal["landlock", "user"] = "landlock"
        try:
            self._all_rights = int(get_supported_fs(landlock.get_abi_version()))
        except landlock.LandlockError:
            if os.geteuid() != 0:
                raise Unavailable("its kernel has no Landlock") from None
            self.kind = "user"
        instructions = _compile_filter()
        self._filter = _FilterProgram(len(instructions) // _BPF_INSTRUCTION_BYTES, instructions)
        # Landlock's layers must all agree. Hiding a folder among the libraries takes a rule for each of
        # them, so that layer is built once; the one that each child builds for itself stays short.
        self._roots = [grant for path in readable for grant in _grants(Path(path), [])]
        hidden_paths = [Path(path) for path in hidden]
        exact = [grant for path in readable for grant in _grants(Path(path), hidden_paths)]
        self._shared_layers = []
        if self.kind == "landlock" and exact != self._roots:
            self._shared_layers.append(self._ruleset(exact, scratch_root, "/proc"))

    def enter(self, scratch: str) -> None:
        """Confines this process for good."""
        set_no_new_privs()
        if self.kind == "landlock":
            self._restrict_files(scratch)
        else:
            user = user_of(os.getpid())
            os.chown(scratch, user, user)
            os.setgroups([])
            os.setresgid(user, user, user)
            os.setresuid(user, user, user)
        _checked(_capset(_CAPABILITY_HEADER, _NO_CAPABILITIES))
        die_with_parent()  # A change of user clears it.
        _checked(_prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(self._filter), 0, 0))

    def _restrict_files(self, scratch: str) -> None:
        # scikit-learn looks up its thread pools in the process's own map.
        for ruleset in (*self._shared_layers, self._ruleset(self._roots, scratch, "/proc/self/maps")):
            landlock.restrict_self(ruleset, None)
            os.close(ruleset)

    def _ruleset(self, grants: list[Grant], writable: str, about_self: str) -> landlock.RulesetFd:
        ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=self._all_rights))
        own = (
            (writable, self._all_rights & _NOT_SPECIAL),
            (os.devnull, _READ_AND_WRITE),
            (about_self, _READ_FILE),
        )
        for path, rights in (*grants, *own):
            try:
                descriptor = os.open(path, os.O_PATH)
            except (FileNotFoundError, PermissionError):
                continue
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(rights, descriptor))
            os.close(descriptor)
        return ruleset


def user_of(pid: int) -> int:
    """The unused user that a child becomes where there is no Landlock."""
    return _FIRST_UNUSED_USER + pid % _UNUSED_USERS


def die_with_parent() -> None:
    _checked(_prctl(_PR_SET_PDEATHSIG, 9, None, 0, 0))


def _checked(status: int) -> None:
    if status != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _grants(path: Path, hidden: list[Path]) -> list[Grant]:
    """Rules that open a path but nothing hidden in it. Landlock cannot exclude, so siblings are granted."""
    if not path.exists() or path in hidden:
        return []
    if not path.is_dir():
        return [(str(path), _READ_FILE)]
    within = [secret for secret in hidden if secret.is_relative_to(path)]
    if not within:
        return [(str(path), _READ_FILE | _READ_DIR)]
    siblings = [
        grant for entry in path.iterdir() if not entry.is_symlink() for grant in _grants(entry, within)
    ]
    return [(str(path), _READ_DIR), *siblings]  # Imports list the folder.


def _compile_filter() -> bytes:
    try:
        import pyseccomp as seccomp
    except (ImportError, RuntimeError, OSError):
        raise Unavailable("it has no libseccomp (on Debian or Ubuntu: apt install libseccomp2)") from None

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    with suppress(OSError):  # As a tree, the filter loads faster. Before version 2.5 libseccomp makes a list.
        rules.set_attr(_OPTIMISE, 2)

    def allow(call: str, *conditions: object) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) >= 0:  # Not every processor has every call.
            rules.add_rule(seccomp.ALLOW, call, *conditions)

    for call in _HARMLESS_CALLS.split():
        allow(call)
    # Landlock before version 3 lets a read-only open truncate the file.
    for call, flags in (("open", 1), ("openat", 2)):
        allow(call, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(call, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    # Not F_SETOWN and its like, which send signals. SQLite needs the locks.
    for command in (
        fcntl.F_GETLK,
        fcntl.F_SETLK,
        fcntl.F_GETFD,
        fcntl.F_SETFD,
        fcntl.F_GETFL,
        fcntl.F_SETFL,
        fcntl.F_DUPFD,
        fcntl.F_DUPFD_CLOEXEC,
    ):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for command in (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, command))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    # A child sets these two limits itself. Without capabilities, it cannot raise them again.
    for limit in (resource.RLIMIT_AS, resource.RLIMIT_FSIZE):
        allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(1, seccomp.EQ, limit))
    # asyncio needs a pair of sockets. One for streams reaches only its other end; one for datagrams would not.
    is_stream = seccomp.Arg(1, seccomp.MASKED_EQ, _SOCKET_TYPE_MASK, socket.SOCK_STREAM)
    allow("socketpair", seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX), is_stream)
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # Its flags cannot be read; libc then uses clone.
    with TemporaryFile(buffering=0) as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
