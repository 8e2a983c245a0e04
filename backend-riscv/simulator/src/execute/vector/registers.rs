//! The vector registers, and the groups of them that operands name.
//!
//! The file is one row of bytes, so a group is a slice of it. Operations never compute in it: they
//! read elements into 64 bits each, and write their results back when all are known. So a result may
//! overlap an operand. The file notes which registers were read and written, for the timing model.

use crate::decode::vector::{Sign, Width};
use sysyc_cores::Grouping;

/// A set of vector registers, with a bit for each.
pub(crate) type RegisterSet = u32;

/// An operand: where it starts, how much it spans, and what it holds.
#[derive(Clone, Copy)]
pub(super) struct Group {
    first: u8,
    pub(super) grouping: Grouping,
    pub(super) width: Width,
}

impl Group {
    pub(super) const V0: Group = Group::single(0, Width::Bit);

    /// A group must start at a multiple of its size.
    pub(super) fn new(first: u8, grouping: Grouping, width: Width) -> Option<Group> {
        let is_aligned = first < 32 && u32::from(first) & (grouping.registers() - 1) == 0;
        is_aligned.then_some(Group {
            first,
            grouping,
            width,
        })
    }

    pub(super) const fn single(first: u8, width: Width) -> Group {
        Group {
            first,
            grouping: Grouping::One,
            width,
        }
    }

    /// The group this many of its own size further on, which holds that field of a segment.
    pub(super) fn field(self, index: u8) -> Option<Group> {
        let first = self.first + index * self.grouping.registers() as u8;
        Group::new(first, self.grouping, self.width)
    }

    fn registers(self) -> RegisterSet {
        ((1 << self.grouping.registers()) - 1) << self.first
    }

    pub(super) fn overlaps(self, other: Group) -> bool {
        self.registers() & other.registers() != 0
    }

    /// Whether a result may be here, beside this operand. Where the widths differ, hardware that
    /// works from the first lane on must not overwrite what it has yet to read.
    pub(super) fn may_be_result_of(self, operand: Group) -> bool {
        let end = |group: Group| group.registers().leading_zeros();
        !self.overlaps(operand)
            || self.width == operand.width
            || (self.width < operand.width && self.first == operand.first)
            || (self.width > operand.width
                && operand.grouping >= Grouping::One
                && end(self) == end(operand))
    }
}

#[derive(Clone)]
pub(super) struct RegisterFile {
    bytes: Vec<u8>,
    pub(super) register_bytes: usize,
    pub(super) read: RegisterSet,
    pub(super) written: RegisterSet,
}

impl RegisterFile {
    pub(super) fn new(register_bits: u32) -> RegisterFile {
        let register_bytes = register_bits as usize / 8;
        RegisterFile {
            bytes: vec![0; 32 * register_bytes],
            register_bytes,
            read: 0,
            written: 0,
        }
    }

    /// How many elements of `width` fit in `grouping`.
    pub(super) fn capacity(&self, width: Width, grouping: Grouping) -> usize {
        (self.register_bytes << (grouping.log2() + 3)) >> width.log2()
    }

    /// The bytes from the start of `group` on.
    pub(super) fn bytes(&mut self, group: Group) -> &[u8] {
        self.read |= group.registers();
        &self.bytes[usize::from(group.first) * self.register_bytes..]
    }

    pub(super) fn bytes_mut(&mut self, group: Group) -> &mut [u8] {
        self.written |= group.registers();
        &mut self.bytes[usize::from(group.first) * self.register_bytes..]
    }

    /// Copies whole registers.
    pub(super) fn copy(&mut self, from: Group, to: Group) {
        (self.read, self.written) = (from.registers(), to.registers());
        let [start, target] = [from, to].map(|it| usize::from(it.first) * self.register_bytes);
        let length = from.grouping.registers() as usize * self.register_bytes;
        self.bytes.copy_within(start..start + length, target);
    }

    /// Fills `lanes` with the first elements of `group`.
    pub(super) fn read(&mut self, group: Group, sign: Sign, lanes: &mut [u64]) {
        let bytes = self.bytes(group);
        match group.width {
            Width::Bit => {
                for (index, lane) in lanes.iter_mut().enumerate() {
                    *lane = u64::from(bytes[index / 8] >> (index % 8) & 1);
                }
            }
            Width::Byte => unpack::<1>(bytes, sign, lanes),
            Width::Half => unpack::<2>(bytes, sign, lanes),
            Width::Word => unpack::<4>(bytes, sign, lanes),
            Width::Double => unpack::<8>(bytes, sign, lanes),
        }
    }

    /// The first element of `group`.
    pub(super) fn first(&mut self, group: Group, sign: Sign) -> u64 {
        let mut lanes = [0];
        self.read(group, sign, &mut lanes);
        lanes[0]
    }

    /// Sets the first elements of `group` to the low bits of `lanes`, except where `mask` is zero.
    pub(super) fn write(&mut self, group: Group, lanes: &[u64], mask: Option<&[u64]>) {
        let bytes = self.bytes_mut(group);
        match group.width {
            Width::Bit => {
                for (index, lane) in lanes.iter().enumerate() {
                    let chosen = (mask.map_or(1, |it| it[index]) as u8) << (index % 8);
                    let byte = &mut bytes[index / 8];
                    *byte = *byte & !chosen | (*lane as u8) << (index % 8) & chosen;
                }
            }
            Width::Byte => pack::<1>(bytes, lanes, mask),
            Width::Half => pack::<2>(bytes, lanes, mask),
            Width::Word => pack::<4>(bytes, lanes, mask),
            Width::Double => pack::<8>(bytes, lanes, mask),
        }
    }
}

/// The low `bits` of `value`, extended to 64.
#[inline(always)]
pub(super) fn extended(value: u64, bits: u32, sign: Sign) -> u64 {
    let spare = 64 - bits;
    match sign {
        Sign::Unsigned => value << spare >> spare,
        Sign::Signed => ((value << spare).cast_signed() >> spare).cast_unsigned(),
    }
}

fn unpack<const N: usize>(bytes: &[u8], sign: Sign, lanes: &mut [u64]) {
    for (lane, element) in lanes.iter_mut().zip(bytes.as_chunks::<N>().0) {
        let mut whole = [0; 8];
        whole[..N].copy_from_slice(element);
        *lane = extended(u64::from_le_bytes(whole), 8 * N as u32, sign);
    }
}

fn pack<const N: usize>(bytes: &mut [u8], lanes: &[u64], mask: Option<&[u64]>) {
    let pairs = bytes.as_chunks_mut::<N>().0.iter_mut().zip(lanes);
    let put = |(element, lane): (&mut [u8; N], &u64)| {
        element.copy_from_slice(&lane.to_le_bytes()[..N]);
    };
    match mask {
        None => pairs.for_each(put),
        Some(mask) => (pairs.zip(mask).filter(|(_, bit)| **bit != 0)).for_each(|(it, _)| put(it)),
    }
}
