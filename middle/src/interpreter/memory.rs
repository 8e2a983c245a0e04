//! The memory of an interpreted program: separate objects, so that every stray access is caught.
//!
//! An address is the number of its object in the high half and an offset in the low half. Objects
//! are under 2 GiB, so an address a little outside one is inside no other. All that grows with the
//! program's appetite is allocated fallibly, so a machine that refuses it gives a fault and no abort.

use super::Fault;
use super::races::{Races, Touch};
use crate::ir::{Constant, Contents, Global, Type};
use bytemuck::Zeroable;

use std::ops::Range;
use std::sync::Mutex;

const FIRST_LASTING: usize = 1 << 29;

/// The objects that exist. An address is a [`Constant`] of type `ptr`.
#[derive(Default)]
pub struct Memory {
    /// The globals, and then the locals of each call.
    objects: Vec<Object>,
    /// Those of the heap, which last until the end. They are numbered from [`FIRST_LASTING`].
    lasting: Vec<Object>,
    bytes_in_use: u64,
    /// Who has touched what, while the parts of a call run.  A load notes that too, through a shared reference.
    races: Option<Mutex<Races>>,
}

struct Object {
    bytes: Vec<u8>,
    constant: bool,
    /// Whether each byte has been written, if reading another is a fault.
    written: Option<Vec<bool>>,
}

impl Memory {
    /// Reads a value of type `ty` from `offset` bytes after `address`.
    pub fn load(&self, ty: Type, address: Constant, offset: i64) -> Result<Constant, Fault> {
        let (index, range) = self.locate(address, offset, ty.bytes())?;
        self.note(index, &range, Touch::Read)?;
        let object = self.object(index);
        if let Some(written) = &object.written
            && written[range.clone()].contains(&false)
        {
            return Err(Fault::Uninitialised);
        }
        let mut bytes = [0; 8];
        bytes[..range.len()].copy_from_slice(&object.bytes[range]);
        Ok(Constant::new(ty, i64::from_le_bytes(bytes)))
    }

    /// Writes `value` at `offset` bytes after `address`.
    pub fn store(&mut self, value: Constant, address: Constant, offset: i64) -> Result<(), Fault> {
        let target = self.writable(address, offset, value.ty().bytes())?;
        target.copy_from_slice(&value.signed().to_le_bytes()[..target.len()]);
        Ok(())
    }

    /// The bytes from `address` up to the next zero.
    pub fn c_string(&self, address: Constant) -> Result<&[u8], Fault> {
        let (index, range) = self.locate(address, 0, 1)?;
        let rest = &self.object(index).bytes[range.start..];
        let length = rest.iter().position(|&byte| byte == 0);
        Ok(&rest[..length.ok_or(Fault::OutOfBounds)?])
    }

    pub(super) fn fill(&mut self, address: Constant, byte: u8, bytes: u32) -> Result<(), Fault> {
        self.writable(address, 0, bytes)?.fill(byte);
        Ok(())
    }

    /// Copying is no read: a struct may have padding that was never written.
    pub(super) fn copy(&mut self, to: Constant, from: Constant, bytes: u32) -> Result<(), Fault> {
        let (index, range) = self.locate(from, 0, bytes)?;
        self.note(index, &range, Touch::Read)?;
        let mut moved = zeros(range.len())?;
        moved.copy_from_slice(&self.object(index).bytes[range]);
        self.writable(to, 0, bytes)?.copy_from_slice(&moved);
        Ok(())
    }

    /// Writes part of the initial value of a global, which may be a constant.
    pub(super) fn initialise(
        &mut self,
        address: Constant,
        offset: u32,
        bytes: &[u8],
    ) -> Result<(), Fault> {
        let (index, range) = self.locate(address, offset.into(), bytes.len() as u32)?;
        self.object_mut(index).bytes[range].copy_from_slice(bytes);
        Ok(())
    }

    pub(super) fn add_global(&mut self, global: &Global) -> Result<Constant, Fault> {
        let mut bytes = zeros(global.size() as usize)?;
        match &global.contents {
            Contents::Bytes(text) => bytes.copy_from_slice(text),
            // Pieces are written once every symbol has its address.
            Contents::Data { .. } | Contents::Outside => {}
            Contents::Elements { ty, values, .. } => {
                let width = ty.bytes() as usize;
                for &(index, value) in values {
                    let element = &mut bytes[index as usize * width..][..width];
                    element.copy_from_slice(&value.signed().to_le_bytes()[..width]);
                }
            }
        }
        self.push(Object {
            bytes,
            constant: global.constant,
            written: None,
        })
    }

    /// Adds an object that reads as zero or, if `tracked`, may not be read before it is written.
    pub(super) fn add_local(&mut self, size: usize, tracked: bool) -> Result<Constant, Fault> {
        self.push(Object {
            bytes: zeros(size)?,
            constant: false,
            written: tracked.then(|| zeros(size)).transpose()?,
        })
    }

    /// Adds an object that reads as zero, and is never freed.
    pub(super) fn add_lasting(&mut self, size: usize) -> Result<Constant, Fault> {
        self.lasting.try_reserve(1).or(Err(Fault::OutOfMemory))?;
        self.bytes_in_use += (size + size_of::<Object>()) as u64;
        self.lasting.push(Object {
            bytes: zeros(size)?,
            constant: false,
            written: None,
        });
        let number = FIRST_LASTING + self.lasting.len();
        Ok(Constant::new(Type::Ptr, (number as i64) << 32))
    }

    /// Says which part runs from now, if any. The objects from the number `first_own` up are its locals.
    pub(super) fn set_part(&mut self, part: Option<u32>, first_own: usize) {
        let so_far = self.races.take().and_then(|it| it.into_inner().ok());
        self.races = part.map(|part| {
            let mut races = so_far.unwrap_or_else(|| Races::new(first_own..FIRST_LASTING));
            races.part = part;
            Mutex::new(races)
        });
    }

    fn note(&self, object: usize, bytes: &Range<usize>, touch: Touch) -> Result<(), Fault> {
        match self.races.as_ref().and_then(|it| it.lock().ok()) {
            Some(mut races) => races.note(object, bytes.clone(), touch),
            None => Ok(()),
        }
    }

    fn object(&self, index: usize) -> &Object {
        match index.checked_sub(FIRST_LASTING) {
            Some(index) => &self.lasting[index],
            None => &self.objects[index],
        }
    }

    fn object_mut(&mut self, index: usize) -> &mut Object {
        match index.checked_sub(FIRST_LASTING) {
            Some(index) => &mut self.lasting[index],
            None => &mut self.objects[index],
        }
    }

    pub(super) fn object_count(&self) -> usize {
        self.objects.len()
    }

    pub(super) fn bytes_in_use(&self) -> u64 {
        self.bytes_in_use
    }

    /// Frees all but the first `count` objects.
    pub(super) fn truncate(&mut self, count: usize) {
        for object in self.objects.drain(count..) {
            self.bytes_in_use -= object.bytes.len() as u64;
        }
    }

    fn push(&mut self, object: Object) -> Result<Constant, Fault> {
        self.objects.try_reserve(1).or(Err(Fault::OutOfMemory))?;
        self.bytes_in_use += object.bytes.len() as u64;
        self.objects.push(object);
        // Numbers start at 1, which keeps the null address outside every object.
        Ok(Constant::new(Type::Ptr, (self.objects.len() as i64) << 32))
    }

    fn writable(&mut self, address: Constant, offset: i64, size: u32) -> Result<&mut [u8], Fault> {
        let (index, range) = self.locate(address, offset, size)?;
        self.note(index, &range, Touch::Write)?;
        let object = self.object_mut(index);
        if object.constant {
            return Err(Fault::WriteToConstant);
        }
        if let Some(written) = &mut object.written {
            written[range.clone()].fill(true);
        }
        Ok(&mut object.bytes[range])
    }

    fn locate(
        &self,
        address: Constant,
        offset: i64,
        size: u32,
    ) -> Result<(usize, Range<usize>), Fault> {
        let address = address.unsigned().wrapping_add_signed(offset);
        let index = ((address >> 32) as usize).wrapping_sub(1);
        let start = address as u32 as usize;
        let range = start..start + size as usize;
        let object = match index.checked_sub(FIRST_LASTING) {
            Some(index) => self.lasting.get(index),
            None => self.objects.get(index),
        };
        match object {
            Some(object) if range.end <= object.bytes.len() => Ok((index, range)),
            _ => Err(Fault::OutOfBounds),
        }
    }
}

/// Pages that are never touched take no memory.
fn zeros<T: Zeroable>(count: usize) -> Result<Vec<T>, Fault> {
    bytemuck::try_zeroed_vec(count).or(Err(Fault::OutOfMemory))
}
