//! What `stat` tells of a file. Every time is zero, and every file is the user's.

use std::fs::{FileType, Metadata};

use super::errno::{Answer, Errno};
use super::{USER_ID, put};
use crate::memory::{Memory, PAGE_BYTES};

/// Numbered as in the entry of a folder, and in the top bits of a mode.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Pipe = 1,
    Device = 2,
    Folder = 4,
    File = 8,
    Link = 10,
}

impl Kind {
    pub(super) fn of(ty: FileType) -> Kind {
        match ty {
            _ if ty.is_file() => Kind::File,
            _ if ty.is_dir() => Kind::Folder,
            _ if ty.is_symlink() => Kind::Link,
            _ => Kind::Device,
        }
    }
}

pub(super) struct Status {
    kind: Kind,
    permissions: u32,
    inode: u64,
    bytes: u64,
}

impl Status {
    /// Of something that is not in a folder.
    pub(super) fn of_stream(kind: Kind) -> Status {
        Status {
            kind,
            permissions: 0o666,
            inode: 0,
            bytes: 0,
        }
    }

    pub(super) fn of(metadata: &Metadata, inode: u64) -> Status {
        #[cfg(unix)]
        let permissions = std::os::unix::fs::MetadataExt::mode(metadata) & 0o777;
        #[cfg(not(unix))]
        let permissions = if metadata.permissions().readonly() {
            0o555
        } else {
            0o755
        };
        Status {
            kind: Kind::of(metadata.file_type()),
            permissions,
            inode,
            bytes: metadata.len(),
        }
    }

    /// `access`, whose `wanted` bits are those of the owner's permissions.
    pub(super) fn permits(&self, wanted: u64) -> Answer {
        match wanted & !u64::from(self.permissions >> 6) {
            0 => Ok(0),
            _ => Err(Errno::Denied.into()),
        }
    }

    pub(super) fn write(&self, memory: &mut Memory, address: u64) -> Answer {
        const INODE: usize = 1;
        const MODE_AND_LINKS: usize = 2;
        const USER_AND_GROUP: usize = 3;
        const BYTES: usize = 6;
        const BLOCK_BYTES: usize = 7;
        const SECTORS: usize = 8;
        let mut words = [0; 16];
        words[INODE] = self.inode;
        words[MODE_AND_LINKS] = 1 << 32 | (self.kind as u64) << 12 | u64::from(self.permissions);
        words[USER_AND_GROUP] = USER_ID << 32 | USER_ID;
        (words[BYTES], words[BLOCK_BYTES]) = (self.bytes, PAGE_BYTES);
        words[SECTORS] = self.bytes.div_ceil(512);
        put(memory, address, &words)
    }
}
