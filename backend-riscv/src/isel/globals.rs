//! Where global variables lie.
//!
//! The smallest ones are pooled behind one symbol. One base register then reaches them all, and
//! since the pool lies by the global pointer, the linker turns an access at a constant address
//! into a single instruction. Each other variable has a symbol to itself.

use super::address::{Address, Base};
use crate::mir::{Data, DataId, Member, Section, Symbol};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use sysyc_middle::ir::{Contents, Global, GlobalId, Module};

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
    places: SecondaryMap<GlobalId, Option<(DataId, u64)>>,
    /// The pool, with its size.
    pool: Option<(DataId, u64)>,
}

impl GlobalLayout {
    /// Lays out the variables of `module` in `data`.
    pub(super) fn new(module: &Module, data: &mut PrimaryMap<DataId, Data>) -> GlobalLayout {
        let mut layout = GlobalLayout {
            places: SecondaryMap::new(),
            pool: None,
        };
        let mut globals: Vec<_> = module.globals().collect();
        globals.sort_by_key(|(_, global)| global.size());
        for (id, global) in globals {
            let name = module.global_name(id).to_string();
            let pool_bytes = layout.pool.map_or(POOL_MARGIN, |(_, bytes)| bytes);
            let offset = pool_bytes.next_multiple_of(global.size().clamp(4, MIN_ALIGNMENT));
            let is_text = matches!(global.contents, Contents::Bytes(_));
            let place = if !is_text && offset + global.size() <= POOL_BYTES {
                let pool = layout
                    .pool
                    .map_or_else(|| data.push(empty_pool()), |it| it.0);
                layout.pool = Some((pool, offset + global.size()));
                (pool, offset)
            } else {
                (data.push(empty_data_for(&name, global)), 0)
            };
            data[place.0].members.push(Member {
                name,
                offset: place.1,
                global: global.clone(),
            });
            layout.places[id] = Some(place);
        }
        layout
    }

    pub(super) fn address(&self, global: GlobalId) -> Address {
        let (data, offset) = self.places[global].expect("every global has a place");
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

fn empty_pool() -> Data {
    Data {
        // No name of the IR holds a `$`.
        name: "small$data".to_string(),
        section: Section::Small,
        alignment: MIN_ALIGNMENT,
        padding: 0,
        members: Vec::new(),
    }
}

fn empty_data_for(name: &str, global: &Global) -> Data {
    let section = match &global.contents {
        // Even a constant: it then takes no room in the file.
        Contents::Elements { values, .. } if values.is_empty() => Section::Zero,
        _ if global.constant => Section::ReadOnly,
        _ => Section::Writable,
    };
    let is_round = global
        .size()
        .next_multiple_of(CACHE_LINE_BYTES)
        .is_multiple_of(ROUND_BYTES);
    let is_large = global.size() >= POOL_BYTES / 4;
    Data {
        name: name.to_string(),
        section,
        alignment: if is_large {
            CACHE_LINE_BYTES
        } else {
            MIN_ALIGNMENT
        },
        padding: if is_round { STAGGER_BYTES } else { 0 },
        members: Vec::new(),
    }
}
