//! The host's files, as far as they lie under the folders that the user has named.
//!
//! Every path goes through [`FileSystem::locate`], which resolves links and `..` before it looks
//! where the path leads. So neither leads out, and the program, which can make no link and runs
//! alone, cannot change a path between the check and its use. All that is outside is denied alike,
//! whether it exists or not.

use std::collections::HashMap;
use std::fs::{self, Permissions};
use std::io;
use std::path::{Path, PathBuf};

use super::errno::{Answer, Errno};
use super::status::{Kind, Status};
use crate::Fault;

/// What a call does with a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// It only looks, which it may on the way to a named folder too, as `realpath` does.
    Look,
    /// It reads or writes what is there.
    Use,
    /// It changes the folder that holds it.
    Relink,
}

/// A name in a folder.
pub(super) struct Entry {
    pub(super) name: Vec<u8>,
    pub(super) kind: Kind,
    pub(super) inode: u64,
}

pub(super) struct FileSystem {
    /// These and `working` are canonical.
    folders: Vec<PathBuf>,
    working: PathBuf,
    /// Files are numbered as they are first seen, since the host's numbers vary.
    inodes: HashMap<PathBuf, u64>,
    /// The permissions that a new file does not get.
    mask: u64,
}

impl FileSystem {
    pub(super) fn new(folders: &[PathBuf]) -> Result<FileSystem, Fault> {
        let find = |path: &Path| {
            let refusal = |error| Fault::Host(format!("cannot open {}: {error}", path.display()));
            path.canonicalize().map_err(refusal)
        };
        Ok(FileSystem {
            folders: folders
                .iter()
                .map(|it| find(it))
                .collect::<Result<_, _>>()?,
            working: if folders.is_empty() {
                "/".into()
            } else {
                find(".".as_ref())?
            },
            inodes: HashMap::new(),
            mask: 0o022,
        })
    }

    fn allows(&self, place: &Path, purpose: Purpose) -> bool {
        self.folders.iter().any(|folder| match purpose {
            Purpose::Look => place.starts_with(folder) || folder.starts_with(place),
            Purpose::Use => place.starts_with(folder),
            Purpose::Relink => place.starts_with(folder) && place != folder,
        })
    }

    /// Where `path` leads, which need not exist yet. No part of the result is a link, but for the
    /// last if it is not to be followed.
    pub(super) fn locate(&self, path: &Path, purpose: Purpose, follows: bool) -> Answer<PathBuf> {
        if self.folders.is_empty() {
            return Err(Errno::Denied.into());
        }
        let path = self.working.join(path);
        let unfollowed = match path.parent().zip(path.file_name()) {
            Some((parent, name)) => parent.canonicalize().map(|it| it.join(name)),
            None => path.canonicalize(),
        };
        let place = match unfollowed {
            // A link that leads nowhere is denied, or a file could be made through it.
            Ok(link) if follows && link.is_symlink() => {
                link.canonicalize().or(Err(Errno::Denied))?
            }
            Ok(place) => place,
            Err(error) => {
                let mut ancestors = path.ancestors().skip(1);
                let last = ancestors.find(|it| it.symlink_metadata().is_ok());
                let last = last.and_then(|it| it.canonicalize().ok());
                let is_inside = last.is_some_and(|it| self.allows(&it, Purpose::Use));
                return Err(if is_inside {
                    error.into()
                } else {
                    Errno::Denied.into()
                });
            }
        };
        match self.allows(&place, purpose) {
            true => Ok(place),
            false => Err(Errno::Denied.into()),
        }
    }

    pub(super) fn inode(&mut self, place: &Path) -> u64 {
        let next = self.inodes.len() as u64 + 1;
        *self.inodes.entry(place.to_owned()).or_insert(next)
    }

    pub(super) fn status(&mut self, path: &Path, follows: bool) -> Answer<Status> {
        let place = self.locate(path, Purpose::Look, follows)?;
        Ok(Status::of(&place.symlink_metadata()?, self.inode(&place)))
    }

    /// What the folder at `place`, which has been located, holds, in the order of the names.
    pub(super) fn entries(&mut self, place: &Path) -> io::Result<Vec<Entry>> {
        let mut found = vec![(".".into(), Kind::Folder), ("..".into(), Kind::Folder)];
        for entry in place.read_dir()? {
            let entry = entry?;
            found.push((entry.file_name(), Kind::of(entry.file_type()?)));
        }
        found.sort_by(|a, b| a.0.cmp(&b.0));
        let entries = found.into_iter().map(|(name, kind)| Entry {
            inode: self.inode(&place.join(&name)),
            name: name.into_encoded_bytes(),
            kind,
        });
        Ok(entries.collect())
    }

    pub(super) fn read_link(&self, path: &Path) -> Answer<Vec<u8>> {
        let target = self.locate(path, Purpose::Look, false)?.read_link()?;
        Ok(target.into_os_string().into_encoded_bytes())
    }

    pub(super) fn set_mode(&self, path: &Path, mode: u64) -> Answer {
        let place = self.locate(path, Purpose::Use, true)?;
        fs::set_permissions(&place, with_mode(place.metadata()?.permissions(), mode))?;
        Ok(0)
    }

    /// `umask`.
    pub(super) fn set_mask(&mut self, mask: u64) -> u64 {
        std::mem::replace(&mut self.mask, mask & 0o777)
    }

    /// The mode of a new file, for which the program asks for `mode`.
    pub(super) fn masked(&self, mode: u64) -> u64 {
        mode & 0o777 & !self.mask
    }

    pub(super) fn make_folder(&self, path: &Path, mode: u64) -> Answer {
        if self.locate(path, Purpose::Look, false)?.exists() {
            return Err(Errno::Exists.into());
        }
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, self.masked(mode) as u32);
        builder.create(self.locate(path, Purpose::Relink, false)?)?;
        Ok(0)
    }

    pub(super) fn remove(&self, path: &Path, is_folder: bool) -> Answer {
        let remove = if is_folder {
            fs::remove_dir
        } else {
            fs::remove_file
        };
        remove(self.locate(path, Purpose::Relink, false)?)?;
        Ok(0)
    }

    pub(super) fn rename(&self, from: &Path, to: &Path) -> Answer {
        let [from, to] = [from, to].map(|it| self.locate(it, Purpose::Relink, false));
        fs::rename(from?, to?)?;
        Ok(0)
    }

    /// `chdir`.
    pub(super) fn enter(&mut self, path: &Path) -> Answer {
        let place = self.locate(path, Purpose::Look, true)?;
        if !place.metadata()?.is_dir() {
            return Err(Errno::NotAFolder.into());
        }
        self.working = place;
        Ok(0)
    }

    /// `getcwd`.
    pub(super) fn working_folder(&self, buffer: &mut [u8]) -> Answer {
        let name = [self.working.as_os_str().as_encoded_bytes(), b"\0"].concat();
        let buffer = buffer.get_mut(..name.len()).ok_or(Errno::OutOfRange)?;
        buffer.copy_from_slice(&name);
        Ok(name.len() as u64)
    }
}

pub(super) fn path_of(bytes: &[u8]) -> Result<PathBuf, Errno> {
    if bytes.is_empty() {
        return Err(Errno::NotFound);
    }
    #[cfg(unix)]
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes);
    #[cfg(not(unix))]
    let name = str::from_utf8(bytes).or(Err(Errno::Invalid))?;
    Ok(name.into())
}

/// Only the plain permissions are passed on, and never one that lends the user's identity.
pub(super) fn with_mode(mut permissions: Permissions, mode: u64) -> Permissions {
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, mode as u32 & 0o777);
    #[cfg(not(unix))]
    permissions.set_readonly(mode & 0o200 == 0);
    permissions
}
