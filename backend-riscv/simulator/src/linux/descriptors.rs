//! The table of descriptors. Copies of one share an open file, and so its position.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::errno::{Answer, Errno};
use super::open_file::OpenFile;

pub(super) const MAX_DESCRIPTORS: u64 = 1024;

pub(super) struct Descriptors(BTreeMap<u64, Rc<OpenFile>>);

impl Descriptors {
    pub(super) fn standard() -> Descriptors {
        Descriptors((0..).zip(OpenFile::standard().map(Rc::new)).collect())
    }

    pub(super) fn get(&self, number: u64) -> Result<&OpenFile, Errno> {
        self.shared(number).map(Rc::as_ref)
    }

    fn shared(&self, number: u64) -> Result<&Rc<OpenFile>, Errno> {
        self.0.get(&number).ok_or(Errno::BadDescriptor)
    }

    /// Gives `file` the first free number from `lowest`.
    pub(super) fn add(&mut self, file: Rc<OpenFile>, lowest: u64) -> Answer {
        let number = (lowest..MAX_DESCRIPTORS).find(|it| !self.0.contains_key(it));
        let number = number.ok_or(Errno::TooManyOpen)?;
        self.0.insert(number, file);
        Ok(number)
    }

    pub(super) fn close(&mut self, number: u64) -> Answer {
        self.0.remove(&number).ok_or(Errno::BadDescriptor)?;
        Ok(0)
    }

    pub(super) fn duplicate(&mut self, number: u64, lowest: u64) -> Answer {
        self.add(self.shared(number)?.clone(), lowest)
    }

    pub(super) fn duplicate_onto(&mut self, number: u64, copy: u64) -> Answer {
        if copy >= MAX_DESCRIPTORS {
            return Err(Errno::BadDescriptor.into());
        }
        self.0.insert(copy, self.shared(number)?.clone());
        Ok(copy)
    }

    /// `fcntl`. No other program is ever started, so none inherits a descriptor or waits for a lock.
    pub(super) fn control(&mut self, number: u64, command: u64, argument: u64) -> Answer {
        const F_DUPFD: u64 = 0;
        const F_GETFD: u64 = 1;
        const F_SETFD: u64 = 2;
        const F_GETFL: u64 = 3;
        const F_SETFL: u64 = 4;
        const F_SETLK: u64 = 6;
        const F_SETLKW: u64 = 7;
        const F_DUPFD_CLOEXEC: u64 = 1030;
        let file = self.get(number)?;
        match command {
            F_DUPFD | F_DUPFD_CLOEXEC => self.duplicate(number, argument),
            F_GETFD | F_SETFD | F_SETLK | F_SETLKW => Ok(0),
            F_GETFL => Ok(file.flags()),
            F_SETFL => {
                file.set_flags(argument);
                Ok(0)
            }
            _ => Err(Errno::Invalid.into()),
        }
    }
}
