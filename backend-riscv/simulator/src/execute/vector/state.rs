//! What a hart holds for vectors, and what its last vector instruction did.

use std::ops::Range;

use super::control::Setting;
use super::lanes::Lanes;
use super::registers::{RegisterFile, RegisterSet};
use crate::Fault;
use crate::decode::vector::{VectorInst, Width};
use sysyc_cores::Grouping;

#[derive(Clone)]
pub(crate) struct Vectors {
    pub(super) file: RegisterFile,
    /// `vtype`, unless it is invalid.
    pub(super) setting: Option<Setting>,
    /// `vl`. It is never more than the setting has room for.
    pub(super) length: usize,
    /// `vstart`.
    pub(super) start: u64,
    /// `vxrm`.
    pub(super) fixed_rounding: u8,
    /// `vxsat`.
    pub(super) has_saturated: bool,
    pub(super) lanes: Lanes,
    /// The instruction that ran last, and the memory that it read or wrote.
    pub(super) last: Option<VectorInst>,
    pub(super) accessed: Vec<Range<u64>>,
    /// What stopped the last load or store.
    pub(crate) fault: Option<Fault>,
}

/// What a vector instruction did, as an observer sees it.
pub(crate) struct VectorWork<'a> {
    pub(crate) inst: VectorInst,
    /// Those of `vtype`, or bytes in one register while that is invalid.
    pub(crate) width: Width,
    pub(crate) grouping: Grouping,
    pub(crate) read: RegisterSet,
    pub(crate) written: RegisterSet,
    /// The memory that it read or wrote, in that order. No range is empty.
    pub(crate) accessed: &'a [Range<u64>],
}

impl Vectors {
    pub(crate) fn new(register_bits: u32) -> Vectors {
        Vectors {
            file: RegisterFile::new(register_bits),
            setting: None,
            length: 0,
            start: 0,
            fixed_rounding: 0,
            has_saturated: false,
            // Eight registers of bytes have as many elements as one has bits.
            lanes: Lanes::new(register_bits as usize),
            last: None,
            accessed: Vec::new(),
            fault: None,
        }
    }

    /// What the last vector instruction did, if there was one.
    #[inline(always)]
    pub(crate) fn work(&self) -> Option<VectorWork<'_>> {
        Some(VectorWork {
            inst: self.last?,
            width: self.setting.map_or(Width::Byte, |it| it.width),
            grouping: self.setting.map_or(Grouping::One, |it| it.grouping),
            read: self.file.read,
            written: self.file.written,
            accessed: &self.accessed,
        })
    }
}
