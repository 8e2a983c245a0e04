//! Delivers a result. A file is replaced in one step, so it is never seen half written.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::failure::Failure;

/// The permissions of a new file, before the umask.
const DATA_MODE: u32 = 0o666;
const EXECUTABLE_MODE: u32 = 0o777;

#[derive(Clone)]
pub(crate) enum Destination {
    Stdout,
    File(PathBuf),
}

impl Destination {
    /// What `-o` means by `path`.
    pub(crate) fn named(path: PathBuf) -> Self {
        if path == Path::new("-") {
            Self::Stdout
        } else {
            Self::File(path)
        }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Stdout => None,
            Self::File(path) => Some(path),
        }
    }

    pub(crate) fn write_text(&self, text: &str) -> Result<(), Failure> {
        self.write_data(text.as_bytes())
    }

    pub(crate) fn write_data(&self, bytes: &[u8]) -> Result<(), Failure> {
        self.write(bytes, DATA_MODE)
    }

    pub(crate) fn write_executable(&self, bytes: &[u8]) -> Result<(), Failure> {
        self.write(bytes, EXECUTABLE_MODE)
    }

    fn write(&self, bytes: &[u8], mode: u32) -> Result<(), Failure> {
        let (outcome, name) = match self {
            Self::Stdout => {
                let outcome = io::stdout()
                    .write_all(bytes)
                    .and_then(|()| io::stdout().flush());
                (outcome, Path::new("to standard output"))
            }
            Self::File(path) => (replace(path, bytes, mode), path.as_path()),
        };
        match outcome {
            // A reader such as `head` may close the pipe when it has seen enough.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::cannot(
                format_args!("write {}", name.display()),
                &error,
            )),
            _ => Ok(()),
        }
    }
}

fn replace(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    // A device or a pipe, such as /dev/null, must not be replaced.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    // Nor must a symbolic link: its target is.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    draft(&path, bytes, mode)?.persist(&path)?;
    Ok(())
}

/// Makes a file in one step, and fails if anything is at `path` already.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    draft(&path, bytes, DATA_MODE)?.persist_noclobber(&path)?;
    Ok(())
}

/// A temporary file beside the absolute `path`.
fn draft(path: &Path, bytes: &[u8], mode: u32) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    let mut options = fs::File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let mut draft = tempfile::Builder::new()
        .prefix(".sysyc")
        .make_in(folder, |it| options.open(it))?;
    draft.as_file_mut().write_all(bytes)?;
    Ok(draft)
}
