//! Structures and unions, and where their members lie.
//!
//! The layout is that of the System V ABI, as gcc has it. Members follow one another, each at the
//! next multiple of its alignment. Bit-fields fill bytes from the least significant bit up, and
//! one that would straddle a boundary of its type's alignment starts at that boundary instead.

use std::ops::Range;
use std::rc::Rc;

use cranelift_entity::entity_impl;
use rustc_hash::FxHashMap;

use super::{Qualifiers, Type, Types};
use crate::token::Spelling;

/// A structure or union type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RecordId(u32);
entity_impl!(RecordId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RecordKind {
    Struct,
    Union,
}

pub(crate) struct Record {
    pub(crate) kind: RecordKind,
    pub(crate) tag: Option<Spelling>,
    /// `None` while the type is incomplete.
    pub(crate) layout: Option<Rc<Layout>>,
    /// Whether a parameter of this union type takes an argument of any member's type.
    pub(crate) is_transparent: bool,
}

pub(crate) struct Layout {
    pub(crate) kind: RecordKind,
    /// All but the bit-fields of no width.
    pub(crate) members: Vec<Member>,
    /// For each name, the member that has it, or the anonymous member that holds it.
    pub(crate) names: FxHashMap<Spelling, usize>,
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    /// Whether a member at any depth is `const`, so that the whole cannot be assigned.
    pub(crate) has_const_member: bool,
    /// How deep records nest in it, itself included.
    pub(crate) depth: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) name: Option<Spelling>,
    pub(crate) ty: Type,
    /// In bytes. For a bit-field, that of the aligned unit of its type in which it starts.
    pub(crate) offset: u64,
    pub(crate) bits: Option<BitField>,
    pub(crate) alignment: u64,
}

impl Member {
    /// Whether this is a bit-field without a name, which an initialiser passes over.
    pub(crate) fn is_padding(&self) -> bool {
        self.name.is_none() && self.bits.is_some()
    }

    /// Lets a bit-field be accessed by its whole unit, if that is within the bits of `run`.
    fn claim_unit(&mut self, run: Range<u128>, type_size: u64) {
        let (start, size) = (8 * u128::from(self.offset), 8 * u128::from(self.alignment));
        if let Some(bits) = &mut self.bits
            && self.alignment <= type_size
            && u128::from(bits.start + bits.width) <= size
            && run.start <= start
            && start + size <= run.end
        {
            bits.unit = Some(self.alignment as u32);
        }
    }
}

/// The bits that a member has, counted from its offset.
#[derive(Clone, Copy)]
pub(crate) struct BitField {
    pub(crate) start: u32,
    pub(crate) width: u32,
    /// The size of its aligned unit, if that holds all of it and nothing that another thread may own.
    pub(crate) unit: Option<u32>,
}

/// A member as it is declared.
pub(crate) struct Field {
    pub(crate) name: Option<Spelling>,
    pub(crate) ty: Type,
    pub(crate) width: Option<u32>,
    pub(crate) packing: Packing,
}

/// What attributes ask of the alignment of a member, or of a whole record.
#[derive(Clone, Copy, Default)]
pub(crate) struct Packing {
    pub(crate) is_packed: bool,
    pub(crate) at_least: Option<u64>,
}

impl Types {
    /// Places `fields`. `limit` is the greatest alignment that `#pragma pack` allows them.
    pub(crate) fn lay_out(
        &self,
        kind: RecordKind,
        fields: &[Field],
        packing: Packing,
        limit: Option<u64>,
    ) -> Layout {
        let mut layout = Layout {
            kind,
            members: Vec::new(),
            names: FxHashMap::default(),
            size: 0,
            alignment: packing.at_least.unwrap_or(1),
            has_const_member: false,
            depth: 1,
        };
        // In bits, and so wide that no sum of sizes overflows.
        let mut end = 0u128;
        // For each member, the bits that what is no bit-field, or has no width, leaves free around it.
        let (mut runs, mut run_start) = (Vec::new(), 0);
        for field in fields {
            let is_packed = packing.is_packed || field.packing.is_packed;
            let natural = self.alignment(field.ty);
            let alignment = (if is_packed { 1 } else { natural })
                .max(field.packing.at_least.unwrap_or(1))
                .min(limit.unwrap_or(u64::MAX));
            let size = u128::from(self.size(field.ty).unwrap_or(0)) * 8;
            let free = if kind == RecordKind::Union { 0 } else { end };
            let align = |bits: u128, bytes: u64| bits.next_multiple_of(u128::from(bytes) * 8);
            let start = match field.width {
                None => align(free, alignment),
                Some(0) => {
                    end = end.max(align(free, natural));
                    runs.resize(layout.members.len(), run_start..end);
                    run_start = end;
                    continue;
                }
                Some(width) => {
                    let free = (field.packing.at_least).map_or(free, |it| align(free, it));
                    let straddles = free % (u128::from(natural) * 8) + u128::from(width) > size;
                    if straddles && !is_packed && limit.is_none() {
                        align(free, natural)
                    } else {
                        free
                    }
                }
            };
            end = end.max(start + field.width.map_or(size, u128::from));
            if field.width.is_none() {
                runs.resize(layout.members.len() + 1, run_start..start);
                run_start = end;
            }
            let within = start % (u128::from(alignment) * 8);
            let member = Member {
                name: field.name,
                ty: field.ty,
                offset: saturate((start - within) / 8),
                bits: field.width.map(|width| BitField {
                    start: within as u32,
                    width,
                    unit: None,
                }),
                alignment,
            };
            self.add_member(&mut layout, member);
        }
        layout.size = saturate(end.div_ceil(8).next_multiple_of(layout.alignment.into()));
        runs.resize(layout.members.len(), run_start..8 * u128::from(layout.size));
        for (member, run) in layout.members.iter_mut().zip(runs) {
            member.claim_unit(run, self.size(member.ty).unwrap_or(0));
        }
        layout
    }

    fn add_member(&self, layout: &mut Layout, member: Member) {
        let index = layout.members.len();
        let inner = self.layout(self.innermost(member.ty));
        match (member.name, inner) {
            (Some(name), _) => layout.names.extend([(name, index)]),
            (None, Some(inner)) => layout
                .names
                .extend(inner.names.keys().map(|&it| (it, index))),
            (None, None) => {}
        }
        if !member.is_padding() {
            layout.alignment = layout.alignment.max(member.alignment);
        }
        layout.has_const_member |=
            member.ty.has(Qualifiers::CONST) || inner.is_some_and(|it| it.has_const_member);
        layout.depth = layout.depth.max(inner.map_or(0, |it| it.depth + 1));
        layout.members.push(member);
    }

    /// The member called `name`, perhaps of an anonymous member, as seen from the start of `ty`.
    pub(crate) fn member(&self, mut ty: Type, name: Spelling) -> Option<Member> {
        let mut offset = 0;
        loop {
            let layout = self.layout(ty)?;
            let member = layout.members[*layout.names.get(&name)?];
            offset += member.offset;
            ty = member.ty.qualified(ty.qualifiers);
            if member.name.is_some() {
                return Some(Member {
                    ty,
                    offset,
                    ..member
                });
            }
        }
    }
}

fn saturate(bytes: u128) -> u64 {
    u64::try_from(bytes).unwrap_or(u64::MAX)
}
