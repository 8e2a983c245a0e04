//! What a descriptor stands for: a stream of the host, a device, a file or a folder.
//!
//! The streams are pipes, unless the host says that they are a terminal. The devices are the
//! simulator's own, so they need no folder.

use std::cell::Cell;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::errno::{Answer, Errno};
use super::file_system::{Entry, FileSystem, Purpose, with_mode};
use super::status::{Kind, Status};
use crate::memory::{Memory, PAGE_BYTES};
use crate::{Host, Stream};

const O_RDONLY: u64 = 0;
pub(super) const O_WRONLY: u64 = 1;
const O_ACCMODE: u64 = 3;
const O_CREAT: u64 = 0o100;
const O_EXCL: u64 = 0o200;
const O_TRUNC: u64 = 0o1000;
const O_APPEND: u64 = 0o2000;
const O_DIRECTORY: u64 = 0o20_0000;
const O_NOFOLLOW: u64 = 0o40_0000;
const O_TMPFILE: u64 = 0o2000_0000;

enum Object {
    /// `None` is the input.
    Stream(Option<Stream>),
    Null,
    Zero,
    Random,
    File(File, PathBuf),
    /// With how many of its entries have been read.
    Folder(Vec<Entry>, Cell<usize>, PathBuf),
}

pub(super) struct OpenFile {
    object: Object,
    access: u64,
    appends: Cell<bool>,
}

impl OpenFile {
    fn new(object: Object, flags: u64) -> OpenFile {
        OpenFile {
            object,
            access: flags & O_ACCMODE,
            appends: Cell::new(flags & O_APPEND != 0),
        }
    }

    /// The first three descriptors.
    pub(super) fn standard() -> [OpenFile; 3] {
        [None, Some(Stream::Output), Some(Stream::Error)]
            .map(|it| OpenFile::new(Object::Stream(it), it.map_or(O_RDONLY, |_| O_WRONLY)))
    }

    pub(super) fn open(
        files: &mut FileSystem,
        path: &Path,
        flags: u64,
        mode: u64,
    ) -> Answer<OpenFile> {
        let object = match path.to_str() {
            Some("/dev/stdin") => Object::Stream(None),
            Some("/dev/stdout") => Object::Stream(Some(Stream::Output)),
            Some("/dev/stderr") => Object::Stream(Some(Stream::Error)),
            Some("/dev/null") => Object::Null,
            Some("/dev/zero") => Object::Zero,
            Some("/dev/random" | "/dev/urandom") => Object::Random,
            _ => open_on_host(files, path, flags, mode)?,
        };
        Ok(OpenFile::new(object, flags))
    }

    pub(super) fn flags(&self) -> u64 {
        self.access | if self.appends.get() { O_APPEND } else { 0 }
    }

    pub(super) fn set_flags(&self, flags: u64) {
        self.appends.set(flags & O_APPEND != 0);
    }

    fn file(&self, otherwise: Errno) -> Result<&File, Errno> {
        match &self.object {
            Object::File(file, _) => Ok(file),
            _ => Err(otherwise),
        }
    }

    pub(super) fn folder(&self) -> Result<&Path, Errno> {
        match &self.object {
            Object::Folder(.., place) => Ok(place),
            _ => Err(Errno::NotAFolder),
        }
    }

    pub(super) fn read(
        &self,
        buffer: &mut [u8],
        host: &mut dyn Host,
        random: &mut fastrand::Rng,
    ) -> Answer {
        match &self.object {
            _ if self.access == O_WRONLY => return Err(Errno::BadDescriptor.into()),
            Object::Stream(Some(_)) => return Err(Errno::BadDescriptor.into()),
            Object::Folder(..) => return Err(Errno::IsAFolder.into()),
            Object::Stream(None) => return Ok(host.read(buffer)? as u64),
            Object::File(file, _) => return Ok(Read::read(&mut &*file, buffer)? as u64),
            Object::Null => return Ok(0),
            Object::Zero => buffer.fill(0),
            Object::Random => random.fill(buffer),
        }
        Ok(buffer.len() as u64)
    }

    pub(super) fn write(&self, bytes: &[u8], host: &mut dyn Host) -> Answer {
        match &self.object {
            _ if self.access == O_RDONLY => return Err(Errno::BadDescriptor.into()),
            Object::Stream(None) | Object::Folder(..) => return Err(Errno::BadDescriptor.into()),
            Object::Stream(Some(stream)) => host.write(*stream, bytes)?,
            Object::File(file, _) => {
                let mut file: &File = file;
                if self.appends.get() {
                    file.seek(SeekFrom::End(0))?;
                }
                file.write_all(bytes)?;
            }
            Object::Null | Object::Zero | Object::Random => {}
        }
        Ok(bytes.len() as u64)
    }

    pub(super) fn seek(&self, offset: i64, whence: u64) -> Answer {
        let target = match whence {
            0 if offset >= 0 => SeekFrom::Start(offset.cast_unsigned()),
            1 => SeekFrom::Current(offset),
            2 => SeekFrom::End(offset),
            _ => return Err(Errno::Invalid.into()),
        };
        match (&self.object, target) {
            (Object::Stream(_), _) => Err(Errno::NotSeekable.into()),
            (Object::File(file, _), _) => Ok(Seek::seek(&mut &*file, target)?),
            (Object::Folder(_, position, _), SeekFrom::Start(start)) => {
                position.set(start as usize);
                Ok(start)
            }
            (Object::Folder(..), _) => Err(Errno::Invalid.into()),
            (Object::Null | Object::Zero | Object::Random, _) => Ok(0),
        }
    }

    /// Does `transfer` at `offset`, and leaves the position as it was.
    pub(super) fn at(&self, offset: u64, transfer: impl FnOnce(&OpenFile) -> Answer) -> Answer {
        let mut file = self.file(Errno::NotSeekable)?;
        let position = file.stream_position()?;
        file.seek(SeekFrom::Start(offset))?;
        let answer = transfer(self);
        file.seek(SeekFrom::Start(position))?;
        answer
    }

    /// Fills `pages`, which are zero, with the contents from `offset`.
    pub(super) fn copy_to(&self, mut pages: &mut [u8], offset: u64) -> Answer<()> {
        match &self.object {
            _ if !offset.is_multiple_of(PAGE_BYTES) => Err(Errno::Invalid.into()),
            _ if self.access == O_WRONLY => Err(Errno::Denied.into()),
            Object::Zero => Ok(()),
            Object::File(file, _) => {
                let mut contents = file.take(pages.len() as u64);
                self.at(offset, |_| Ok(io::copy(&mut contents, &mut pages)?))
                    .map(drop)
            }
            _ => Err(Errno::NotMappable.into()),
        }
    }

    pub(super) fn resize(&self, bytes: u64) -> Answer {
        self.file(Errno::Invalid)?.set_len(bytes)?;
        Ok(0)
    }

    pub(super) fn sync(&self) -> Answer {
        if self.folder().is_err() {
            self.file(Errno::Invalid)?.sync_all()?;
        }
        Ok(0)
    }

    pub(super) fn set_mode(&self, mode: u64) -> Answer {
        let file = self.file(Errno::Invalid)?;
        file.set_permissions(with_mode(file.metadata()?.permissions(), mode))?;
        Ok(0)
    }

    fn is_terminal(&self, host: &dyn Host) -> bool {
        matches!(self.object, Object::Stream(stream) if host.is_terminal(stream))
    }

    /// `ioctl`, as far as `isatty` needs it.
    pub(super) fn control(
        &self,
        memory: &mut Memory,
        request: u64,
        address: u64,
        host: &dyn Host,
    ) -> Answer {
        const TCGETS: u64 = 0x5401;
        const TERMIOS_BYTES: usize = 36;
        if request != TCGETS || !self.is_terminal(host) {
            return Err(Errno::NotATerminal.into());
        }
        memory.write(address, &[0; TERMIOS_BYTES])?;
        Ok(0)
    }

    pub(super) fn status(&self, files: &mut FileSystem, host: &dyn Host) -> Answer<Status> {
        Ok(match &self.object {
            Object::File(file, place) => Status::of(&file.metadata()?, files.inode(place)),
            Object::Folder(.., place) => files.status(place, true)?,
            Object::Stream(_) if !self.is_terminal(host) => Status::of_stream(Kind::Pipe),
            _ => Status::of_stream(Kind::Device),
        })
    }

    /// `getdents64`, which gives the entries that there were when the folder was opened.
    pub(super) fn list(&self, buffer: &mut [u8]) -> Answer {
        const HEAD_BYTES: usize = 19;
        let Object::Folder(entries, position, _) = &self.object else {
            return Err(Errno::NotAFolder.into());
        };
        let mut filled = 0;
        while let Some(entry) = entries.get(position.get()) {
            let length = (HEAD_BYTES + entry.name.len() + 1).next_multiple_of(8);
            let Some(room) = buffer[filled..].get_mut(..length) else {
                if filled == 0 {
                    return Err(Errno::Invalid.into());
                }
                break;
            };
            position.set(position.get() + 1);
            let fields: [&[u8]; 5] = [
                &entry.inode.to_le_bytes(),
                &(position.get() as u64).to_le_bytes(),
                &(length as u16).to_le_bytes(),
                &[entry.kind as u8],
                &entry.name,
            ];
            let mut record = fields.concat();
            record.resize(length, 0);
            room.copy_from_slice(&record);
            filled += length;
        }
        Ok(filled as u64)
    }
}

fn open_on_host(files: &mut FileSystem, path: &Path, flags: u64, mode: u64) -> Answer<Object> {
    let has = |flag| flags & flag == flag;
    let (access, must_be_new) = (flags & O_ACCMODE, has(O_CREAT | O_EXCL));
    let place = files.locate(path, Purpose::Use, !has(O_NOFOLLOW) && !must_be_new)?;
    let mut options = OpenOptions::new();
    options.read(access != O_WRONLY).write(access != O_RDONLY);
    let refusal = match place.symlink_metadata().map(|it| Kind::of(it.file_type())) {
        // The C library then makes a file with a name, and removes it.
        _ if has(O_TMPFILE) => Errno::Unsupported,
        Ok(_) if must_be_new => Errno::Exists,
        Ok(Kind::Folder) if access == O_RDONLY => {
            return Ok(Object::Folder(files.entries(&place)?, Cell::new(0), place));
        }
        Ok(Kind::Folder) => Errno::IsAFolder,
        Ok(Kind::Link) => Errno::IsALink,
        Ok(_) if has(O_DIRECTORY) => Errno::NotAFolder,
        // It could wait for ever, past any limit of time.
        Ok(Kind::Device | Kind::Pipe) => Errno::Denied,
        Ok(Kind::File) => {
            options.truncate(has(O_TRUNC) && access != O_RDONLY);
            return Ok(Object::File(options.open(&place)?, place));
        }
        Err(_) if has(O_CREAT) => {
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, files.masked(mode) as u32);
            return Ok(Object::File(
                options.write(true).create_new(true).open(&place)?,
                place,
            ));
        }
        Err(error) => return Err(error.into()),
    };
    Err(refusal.into())
}
