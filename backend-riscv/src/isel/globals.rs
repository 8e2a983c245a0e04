//! Where global variables lie.
//!
//! The smallest ones are pooled behind one symbol. One base register then reaches them all, and
//! since the pool lies by the global pointer, the linker turns an access at a constant address
//! into a single instruction. Each other variable has a symbol to itself, as has any of which the linker is told something.

use super::address::{Address, Base};
use crate::mir::{Data, DataId, MachineModule, Member, Name, Names, Section, Symbol};
use cranelift_entity::SecondaryMap;
use sysyc_middle::ir::{self, Contents, Global, GlobalId, Module};

/// What one base register reaches with a signed 12-bit offset.
const POOL_BYTES: u64 = 4096;
/// The linker shortens no access to the very first bytes within reach of the global pointer.
const POOL_MARGIN: u64 = 16;
/// Every variable is aligned for 64-bit stores.
const MIN_ALIGNMENT: u64 = 8;
/// Large arrays start on a cache line, so that their rows straddle as few lines as can be.
const CACHE_LINE_BYTES: u64 = 64;

/// Addresses 4,096 bytes apart compete for one set of the cache. So do the like elements of every
/// few arrays whose size is a multiple of this,
const ROUND_BYTES: u64 = 2048;
/// unless an odd number of lines is put between them.
const STAGGER_BYTES: u64 = 5 * CACHE_LINE_BYTES;

/// The address of each global variable.
pub(super) struct GlobalLayout {
    /// Of those that are sure to be this module's own.
    places: SecondaryMap<GlobalId, Option<(DataId, u64)>>,
    /// The pool, with its size.
    pool: Option<(DataId, u64)>,
}

impl GlobalLayout {
    /// Lays out the variables of `module` in `machine`, which has their names.
    pub(super) fn new(module: &Module, machine: &mut MachineModule) -> GlobalLayout {
        let MachineModule { data, names, .. } = machine;
        let mut layout = GlobalLayout {
            places: SecondaryMap::new(),
            pool: None,
        };
        let mut globals: Vec<_> = module.globals().filter(|it| !it.1.is_outside()).collect();
        // The variables of a named section keep their order.
        globals.sort_by_key(|(_, it)| it.attributes.section.is_none().then(|| it.size()));
        for (id, global) in globals {
            let name = names.of(ir::Symbol::Global(id)).clone();
            let binds_locally = name.binds_locally;
            let pool_bytes = layout.pool.map_or(POOL_MARGIN, |(_, bytes)| bytes);
            let alignment = if global.size() <= 4 { 4 } else { MIN_ALIGNMENT };
            let offset = pool_bytes.next_multiple_of(alignment);
            let place = if can_be_pooled(global, alignment) && offset + global.size() <= POOL_BYTES
            {
                let pool = layout
                    .pool
                    .map_or_else(|| data.push(empty_pool()), |it| it.0);
                layout.pool = Some((pool, offset + global.size()));
                (pool, offset)
            } else {
                (data.push(empty_data_for(name, global, names)), 0)
            };
            data[place.0].members.push(Member {
                id,
                offset: place.1,
                global: global.clone(),
            });
            layout.places[id] = binds_locally.then_some(place);
        }
        layout
    }

    pub(super) fn address(&self, global: GlobalId) -> Address {
        let Some((data, offset)) = self.places[global] else {
            return Address::of_linked(ir::Symbol::Global(global));
        };
        Address {
            base: Base::Symbol(Symbol::Data(data)),
            offset: offset as i64,
        }
    }

    /// The offset in `data` at which a base register reaches the most.
    pub(super) fn anchor(&self, data: DataId) -> i64 {
        match self.pool {
            Some((pool, bytes)) if pool == data && bytes > POOL_BYTES / 2 => POOL_BYTES as i64 / 2,
            _ => 0,
        }
    }

    pub(super) fn is_pool(&self, data: DataId) -> bool {
        self.pool.is_some_and(|(pool, _)| pool == data)
    }
}

fn can_be_pooled(global: &Global, alignment: u64) -> bool {
    let attributes = &global.attributes;
    !matches!(global.contents, Contents::Bytes(_))
        && !global.exported
        && !global.thread_local
        && attributes.section.is_none()
        && attributes
            .alignment
            .is_none_or(|it| u64::from(it) <= alignment)
}

fn empty_pool() -> Data {
    Data {
        // No name of the IR holds a `$`.
        name: Name {
            text: "small$data".into(),
            ..Name::default()
        },
        section: Section::Small,
        alignment: MIN_ALIGNMENT,
        padding: 0,
        members: Vec::new(),
    }
}

fn section_for(global: &Global, names: &mut Names) -> Section {
    let is_zero = match &global.contents {
        Contents::Elements { values, .. } => values.is_empty(),
        Contents::Data { pieces, .. } => pieces.is_empty(),
        _ => false,
    };
    match &global.attributes.section {
        _ if global.thread_local && is_zero => Section::ThreadZero,
        _ if global.thread_local => Section::ThreadData,
        Some(name) => {
            let known = names.sections.iter().find(|it| it.1 == name).map(|it| it.0);
            Section::Named(known.unwrap_or_else(|| names.sections.push(name.clone())))
        }
        // Even a constant: it then takes no room in the file.
        None if is_zero => Section::Zero,
        None if !global.constant => Section::Writable,
        None if global.references().next().is_some() => Section::Relocated,
        None => Section::ReadOnly,
    }
}

fn empty_data_for(name: Name, global: &Global, names: &mut Names) -> Data {
    let section = section_for(global, names);
    let asked = global.attributes.alignment.map(u64::from);
    let is_round = (global.size().next_multiple_of(CACHE_LINE_BYTES)).is_multiple_of(ROUND_BYTES);
    let usual = match global.size() >= POOL_BYTES / 4 {
        true => CACHE_LINE_BYTES,
        false => MIN_ALIGNMENT,
    };
    let (alignment, padding) = match section {
        // The program may walk through such a section as through an array.
        Section::Named(_) => (asked.unwrap_or(MIN_ALIGNMENT), 0),
        _ => (
            usual.max(asked.unwrap_or(0)),
            if is_round { STAGGER_BYTES } else { 0 },
        ),
    };
    Data {
        name,
        section,
        alignment,
        padding,
        members: Vec::new(),
    }
}
