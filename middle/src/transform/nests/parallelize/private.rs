//! The arrays that a loop uses only as scratch, so that each part can have its own.
//!
//! Each iteration must write whatever it reads of one, and nothing else in the program may read it.

use crate::analysis::{Access, CountedLoop, Dependences, Level, address_uses};
use crate::ir::{AddressUse, Fact, Function, GlobalId, Module, Symbol, Value};
use crate::transform::iterations::memory::CarriedMemory;
use crate::transform::nests::planner::Planner;
use cranelift_entity::SecondaryMap;

/// The most bytes of private arrays for one loop. They lie on a stack, and on that of its caller twice.
const MAX_BYTES: u64 = 512 << 10;
/// The same where the caller may be a thread of the program's own, whose stack can be small.
const MAX_BYTES_IN_OPEN_WORLD: u64 = 8 << 10;

/// For each global, how many places in the program may read it. One that lets its address out counts too.
pub(super) struct Readers(SecondaryMap<GlobalId, usize>);

impl Readers {
    pub(super) fn new(module: &Module) -> Readers {
        let mut readers: SecondaryMap<GlobalId, usize> = SecondaryMap::new();
        let in_data = module.globals().flat_map(|it| it.1.references());
        for symbol in module.roots().chain(in_data) {
            if let Symbol::Global(id) = symbol {
                readers[id] += 1;
            }
        }
        for (_, function) in module.bodies() {
            for value in function.values() {
                if let Some(id) = function.as_global(value) {
                    readers[id] += count_readers(function, value);
                }
            }
        }
        Readers(readers)
    }

    /// The address and the size of each private array of `counted`.
    pub(super) fn private_arrays(
        &self,
        planner: &mut Planner<'_, '_>,
        counted: &CountedLoop,
        dependences: &Dependences<'_>,
    ) -> Vec<(Value, u64)> {
        let (function, aliasing) = (planner.function, planner.aliasing());
        let later = [Level::later(counted.counter)];
        let mut shared: Vec<&Access> = dependences
            .conflicts(&later, |a, b| a.root == b.root)
            .map(|it| it.0)
            .collect();
        shared.sort_by_key(|it| it.root);
        shared.dedup_by_key(|it| it.root);
        if shared.is_empty() {
            return Vec::new();
        }
        let Ok(memory) = CarriedMemory::new(function, planner.context, aliasing, counted) else {
            return Vec::new();
        };
        let mut room = match function.assumes(Fact::ClosedWorld) {
            true => MAX_BYTES,
            false => MAX_BYTES_IN_OPEN_WORLD,
        };
        let mut found = Vec::new();
        for &Access {
            root, ref objects, ..
        } in shared
        {
            let (bytes, readers) = match (function.as_alloca(root), function.as_global(root)) {
                (Some(bytes), _) => (bytes, count_readers(function, root)),
                (_, Some(id)) => (planner.context.module().global(id).size(), self.0[id]),
                _ => continue,
            };
            let accesses = || {
                dependences
                    .accesses
                    .iter()
                    .filter(|it| aliasing.may_share(&it.objects, objects))
            };
            // Only an address that is plainly derived from the array can be derived from a copy.
            let are_plain = accesses().all(|it| it.root == root);
            let fresh = accesses().filter(|read| {
                let is_just_written = || accesses().any(|it| is_source(planner, it, read));
                !read.is_write && (memory.fresh_reads.contains(&read.inst) || is_just_written())
            });
            // A global that is defined elsewhere has no size, and may be read there.
            if are_plain && fresh.count() == readers && (1..=room).contains(&bytes) {
                room -= bytes;
                found.push((root, bytes));
            }
        }
        found
    }
}

/// Whether `write` comes before each execution of `read`, with the very same values as its subscripts.
fn is_source(planner: &Planner<'_, '_>, write: &Access, read: &Access) -> bool {
    let function = planner.function;
    let steps = |access: &Access| {
        let address = function.data(access.inst).accessed_address();
        let steps = address
            .into_iter()
            .flat_map(|it| function.displacements(it));
        Vec::from_iter(steps.map(|it| (it.index, it.stride)))
    };
    let comes_first = match write.block == read.block {
        true => {
            function
                .insts(read.block)
                .find(|&it| it == write.inst || it == read.inst)
                == Some(write.inst)
        }
        false => planner.nests.tree.dominates(write.block, read.block),
    };
    write.is_write && comes_first && write.size >= read.size && steps(write) == steps(read)
}

/// The uses of `array`, and of addresses in it, that are not writes.
fn count_readers(function: &Function, array: Value) -> usize {
    address_uses(function, array)
        .filter(|it| it.1 != AddressUse::Write)
        .count()
}
