//! The ways in which a call fails.

use std::io::{self, ErrorKind};

use crate::Fault;

/// What a call gives the program.
pub(super) type Answer<T = u64> = Result<T, Refusal>;

pub(super) enum Refusal {
    /// The program is told, and goes on.
    Errno(Errno),
    /// The run ends.
    Fault(Fault),
}

/// Linux's numbers, which need not be the host's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Errno {
    NotFound = 2,
    NoSuchProcess = 3,
    InputOutput = 5,
    BadDescriptor = 9,
    TryAgain = 11,
    NoMemory = 12,
    Denied = 13,
    BadAddress = 14,
    Exists = 17,
    CrossesDevices = 18,
    NotMappable = 19,
    NotAFolder = 20,
    IsAFolder = 21,
    Invalid = 22,
    TooManyOpen = 24,
    NotATerminal = 25,
    TooLarge = 27,
    NoSpace = 28,
    NotSeekable = 29,
    ReadOnly = 30,
    OutOfRange = 34,
    NameTooLong = 36,
    NoSuchCall = 38,
    NotEmpty = 39,
    IsALink = 40,
    Unsupported = 95,
    TimedOut = 110,
}

impl From<Errno> for Refusal {
    fn from(errno: Errno) -> Refusal {
        Refusal::Errno(errno)
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Refusal {
        Refusal::Fault(fault)
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Refusal {
        Refusal::Errno(match error.kind() {
            ErrorKind::NotFound => Errno::NotFound,
            ErrorKind::PermissionDenied => Errno::Denied,
            ErrorKind::AlreadyExists => Errno::Exists,
            ErrorKind::CrossesDevices => Errno::CrossesDevices,
            ErrorKind::NotADirectory => Errno::NotAFolder,
            ErrorKind::IsADirectory => Errno::IsAFolder,
            ErrorKind::InvalidInput => Errno::Invalid,
            ErrorKind::FileTooLarge => Errno::TooLarge,
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Errno::NoSpace,
            ErrorKind::ReadOnlyFilesystem => Errno::ReadOnly,
            ErrorKind::InvalidFilename => Errno::NameTooLong,
            ErrorKind::DirectoryNotEmpty => Errno::NotEmpty,
            _ => Errno::InputOutput,
        })
    }
}
