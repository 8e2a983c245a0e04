//! As much of Linux as a statically linked C program needs.
//!
//! This file hands each call to the part of the [`Process`] that serves it. The
//! numbers and the layouts are those of RV64. Nothing depends on the host but the streams and the
//! files that the program is given, so every run is the same. Any other call fails with `ENOSYS`,
//! and a stray pointer stops the run, where Linux would only refuse the call.

mod clock;
mod descriptors;
mod errno;
mod file_system;
mod mappings;
mod number;
mod open_file;
mod signals;
mod start;
mod status;
mod system;
mod threads;

use std::ffi::OsString;
use std::path::PathBuf;

use self::descriptors::Descriptors;
use self::errno::{Answer, Errno, Refusal};
use self::file_system::FileSystem;
use self::mappings::Mappings;
use self::open_file::OpenFile;
pub(crate) use self::signals::HANDLER_RETURN;
use self::signals::Signals;
use self::threads::Threads;
use crate::decode::{A0, A7};
use crate::execute::Hart;
use crate::memory::Memory;
use crate::{Fault, Host, Program};

const PROCESS_ID: u64 = 2;
const PARENT_ID: u64 = 1;
const USER_ID: u64 = 1000;

/// Stands for the working folder where a descriptor of a folder is expected.
const AT_FDCWD: i32 = -100;
const AT_SYMLINK_NOFOLLOW: u64 = 0x100;
const AT_REMOVEDIR: u64 = 0x200;
const AT_EMPTY_PATH: u64 = 0x1000;

/// What a program is started with.
#[derive(Clone, Copy, Default)]
pub(crate) struct Invocation<'a> {
    pub(crate) arguments: &'a [OsString],
    pub(crate) folders: &'a [PathBuf],
    /// How many threads it can have, if starting one is not to stop it.
    pub(crate) cores: Option<usize>,
}

/// What the kernel remembers of the process.
pub(crate) struct Process {
    mappings: Mappings,
    descriptors: Descriptors,
    files: FileSystem,
    pub(crate) signals: Signals,
    pub(crate) threads: Threads,
    random: fastrand::Rng,
    /// The exit status, once there is one.
    pub(crate) status: Option<u8>,
}

impl Process {
    /// Makes the process, and readies `hart` and `memory` for its first instruction.
    pub(crate) fn start(
        program: &Program,
        invocation: Invocation<'_>,
        hart: &mut Hart,
        memory: &mut Memory,
    ) -> Result<Process, Fault> {
        start::fill_stack(program, invocation.arguments, hart, memory)?;
        Ok(Process {
            mappings: Mappings::new(memory),
            descriptors: Descriptors::standard(),
            files: FileSystem::new(invocation.folders)?,
            signals: Signals::default(),
            threads: Threads::new(invocation.cores),
            random: fastrand::Rng::with_seed(0),
            status: None,
        })
    }

    /// Serves an `ecall`.
    pub(crate) fn serve(
        &mut self,
        hart: &mut Hart,
        memory: &mut Memory,
        host: &mut dyn Host,
    ) -> Result<(), Fault> {
        let result = match self.answer(hart, memory, host) {
            Ok(value) => value,
            Err(Refusal::Errno(errno)) => (errno as u64).wrapping_neg(),
            Err(Refusal::Fault(fault)) => return Err(fault),
        };
        hart.set(A0, result);
        self.signals.deliver(hart, memory)
    }

    fn answer(&mut self, hart: &mut Hart, memory: &mut Memory, host: &mut dyn Host) -> Answer {
        use number::*;
        let [a, b, c, d, e, f] = [0, 1, 2, 3, 4, 5].map(|it| hart.get(A0 + it));
        match hart.get(A7) {
            EXIT if !self.threads.end(memory)? => Ok(0),
            EXIT | EXIT_GROUP => {
                self.status = Some(a as u8);
                Ok(0)
            }
            CLONE => self.threads.start(hart, memory, [a, b, c, d, e]),
            SET_TID_ADDRESS => Ok(self.threads.set_id_address(a)),
            GETTID => Ok(self.threads.id()),
            GETPID => Ok(PROCESS_ID),
            GETPPID => Ok(PARENT_ID),
            GETUID..=GETEGID => Ok(USER_ID),
            // Each thread has a core, and none ends without the process while it holds a lock.
            SCHED_YIELD | SET_ROBUST_LIST => Ok(0),
            FUTEX => self.threads.futex(memory, [a, b, c, d]),
            SCHED_GETAFFINITY => put(memory, c, &[self.threads.processors()]).and(Ok(8)),
            UNAME => system::name(memory, a),
            SYSINFO => system::summary(hart, memory, a),
            GETRLIMIT => system::limit(memory, a, b),
            PRLIMIT64 if c == 0 => system::limit(memory, b, d),
            GETRANDOM => {
                self.random.fill(memory.slice_mut(a, b)?);
                Ok(b)
            }

            BRK => Ok(self.mappings.move_break(memory, a)),
            MMAP => {
                let file = self.descriptors.get(e).map(|file| (file, f));
                self.mappings.map(memory, [a, b, c, d], file)
            }
            MUNMAP => self.mappings.unmap(memory, a, b),
            MREMAP => self.mappings.remap(memory, [a, b, c, d]),
            MPROTECT => self.mappings.protect(memory, a, b, c),
            MADVISE => self.mappings.advise(memory, a, b, c),

            CLOCK_GETTIME => clock::read(hart, memory, a, b),
            CLOCK_GETRES => put(memory, b, &[0, 1]),
            GETTIMEOFDAY => clock::time_of_day(hart, memory, a, b),
            TIMES => clock::ticks(hart, memory, a),
            GETRUSAGE => clock::usage(hart, memory, a, b),
            NANOSLEEP => clock::sleep(hart, memory, 0, a),
            CLOCK_NANOSLEEP => clock::sleep(hart, memory, b, c),

            RT_SIGACTION => self.signals.set_action(memory, a, b, c),
            RT_SIGPROCMASK => self.signals.set_mask(memory, a, b, c),
            RT_SIGPENDING => put(memory, a, &[self.signals.pending]),
            KILL | TKILL => self.signals.send(a, b),
            // The thread that sends a signal is the one that handles it.
            TGKILL if self.threads.has(b) => self.signals.send(a, c),
            TGKILL => self.signals.send(b, c),

            number => self.answer_on_files(number, [a, b, c, d, e], memory, host),
        }
    }

    fn answer_on_files(
        &mut self,
        number: u64,
        [a, b, c, d, e]: [u64; 5],
        memory: &mut Memory,
        host: &mut dyn Host,
    ) -> Answer {
        use number::*;
        let (descriptors, files) = (&mut self.descriptors, &mut self.files);
        let file = descriptors.get(a);
        // A call on a path takes a descriptor of the folder that it starts from.
        let path_at = |folder: u64, address: u64| -> Answer<PathBuf> {
            let path = file_system::path_of(memory.c_string(address)?)?;
            match folder as i32 == AT_FDCWD || path.has_root() {
                true => Ok(path),
                false => Ok(descriptors.get(folder)?.folder()?.join(path)),
            }
        };
        let working = AT_FDCWD as u64;
        match number {
            READ => file?.read(memory.slice_mut(b, c)?, host, &mut self.random),
            WRITE => file?.write(memory.slice(b, c)?, host),
            READV | WRITEV => in_pieces(memory, b, c, |memory, start, length| match number {
                READV => file?.read(memory.slice_mut(start, length)?, host, &mut self.random),
                _ => file?.write(memory.slice(start, length)?, host),
            }),
            PREAD64 => file?.at(d, |it| {
                it.read(memory.slice_mut(b, c)?, host, &mut self.random)
            }),
            PWRITE64 => file?.at(d, |it| it.write(memory.slice(b, c)?, host)),
            LSEEK => file?.seek(b.cast_signed(), c),
            FTRUNCATE => file?.resize(b),
            FSYNC | FDATASYNC => file?.sync(),
            IOCTL => file?.control(memory, b, c, host),
            GETDENTS64 => file?.list(memory.slice_mut(b, c)?),
            FSTAT => file?.status(files, host)?.write(memory, b),
            NEWFSTATAT if d & AT_EMPTY_PATH != 0 && memory.c_string(b)?.is_empty() => {
                file?.status(files, host)?.write(memory, c)
            }
            FCHMOD => file?.set_mode(b),
            FCHDIR => files.enter(file?.folder()?),

            CLOSE => descriptors.close(a),
            DUP => descriptors.duplicate(a, 0),
            DUP3 => descriptors.duplicate_onto(a, b),
            FCNTL => descriptors.control(a, b, c),
            OPENAT => {
                let opened = OpenFile::open(files, &path_at(a, b)?, c, d)?;
                descriptors.add(opened.into(), 0)
            }

            NEWFSTATAT => {
                let follows = d & AT_SYMLINK_NOFOLLOW == 0;
                files.status(&path_at(a, b)?, follows)?.write(memory, c)
            }
            FACCESSAT | FACCESSAT2 => files.status(&path_at(a, b)?, true)?.permits(c),
            READLINKAT => {
                let target = files.read_link(&path_at(a, b)?)?;
                let length = d.min(target.len() as u64);
                memory.write(c, &target[..length as usize])?;
                Ok(length)
            }
            TRUNCATE => {
                OpenFile::open(files, &path_at(working, a)?, open_file::O_WRONLY, 0)?.resize(b)
            }
            FCHMODAT => files.set_mode(&path_at(a, b)?, c),
            // The program sees no times and no owners, so there are none to set.
            UTIMENSAT if b != 0 => files.status(&path_at(a, b)?, true).and(Ok(0)),
            UTIMENSAT | FCHOWN => file.map(|_| 0).map_err(Into::into),
            MKDIRAT => files.make_folder(&path_at(a, b)?, c),
            UNLINKAT => files.remove(&path_at(a, b)?, c & AT_REMOVEDIR != 0),
            RENAMEAT2 if e == 0 => files.rename(&path_at(a, b)?, &path_at(c, d)?),
            CHDIR => files.enter(&path_at(working, a)?),
            GETCWD => files.working_folder(memory.slice_mut(a, b)?),
            UMASK => Ok(files.set_mask(a)),
            _ => Err(Errno::NoSuchCall.into()),
        }
    }
}

/// Transfers the `count` pieces that `table` lists, up to the first that comes short.
fn in_pieces(
    memory: &mut Memory,
    table: u64,
    count: u64,
    mut transfer: impl FnMut(&mut Memory, u64, u64) -> Answer,
) -> Answer {
    let mut total = 0;
    for index in 0..count {
        let [start, length] = memory.words(table.wrapping_add(16 * index))?;
        let done = transfer(memory, start, length)?;
        total += done;
        if done < length {
            break;
        }
    }
    Ok(total)
}

/// Fills the structure at `address`, unless that is null, and succeeds.
fn put(memory: &mut Memory, address: u64, words: &[u64]) -> Answer {
    if address != 0 {
        memory.write_words(address, words)?;
    }
    Ok(0)
}
