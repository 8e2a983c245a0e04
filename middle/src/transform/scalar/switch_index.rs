//! `switch-index`: lets a `switch` on an entry of a constant table switch on the index.
//!
//! That is how threaded code looks, as an interpreter's jump through a table of labels. The jump then needs
//! one table and not two. Where paths meet before the `switch`, each may have looked the entry up for itself.

use crate::ir::{
    Block, Builder, CaseCounts, Constant, Function, InstData, Module, Type, UnaryOp, Value, eval,
};
use crate::pass::Context;
use crate::transform::support::Lookup;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The most entries for each case, so that the new `switch` is not much larger.
const MAX_ENTRIES_PER_CASE: u64 = 4;

/// How the value of a `switch` is found from an index.
#[derive(Clone, PartialEq)]
struct Entry {
    lookup: Lookup,
    /// What is done to the loaded value, last first.
    conversions: SmallVec<[(UnaryOp, Type); 2]>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    for block in function.blocks().collect::<Vec<Block>>() {
        if rewrite(function, context.module(), block).is_some() {
            context.applied(
                function.terminator_span(block),
                "switch on a table's entry made one on its index",
            );
            context.count("lookups removed", 1);
        }
    }
}

fn rewrite(function: &mut Function, module: &Module, block: Block) -> Option<()> {
    let data @ &InstData::Switch {
        value,
        default,
        ref cases,
    } = function.terminator_data(block)?
    else {
        return None;
    };
    // Otherwise the table may be what sorts many values into few cases.
    module.is_never_entered(function, default).then_some(())?;
    let phi = function.def_inst(value).filter(|_| function.is_phi(value));
    let inputs: Vec<(Block, Value)> = match phi {
        Some(phi) => function.phi_inputs(phi).collect(),
        None => vec![(block, value)],
    };
    let lookups = inputs.iter().map(|&(_, it)| Entry::of(function, it));
    let lookups: Vec<(Entry, Value)> = lookups.collect::<Option<_>>()?;
    let lookup = &lookups.first()?.0;
    lookups.iter().all(|it| it.0 == *lookup).then_some(())?;
    let entries = lookup.entries(module, cases.len())?;
    let counts = function
        .case_counts(block)
        .map(|it| counts_by_index(it, &entries));
    let cases = entries
        .iter()
        .map(|&(index, entry)| Some((index, data.target_for(entry)?)));
    let cases = cases
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .filter(|it| it.1 != default)
        .collect();

    // The load has run, so the index is that of an entry, and its low bits tell which.
    let indices = inputs
        .iter()
        .zip(&lookups)
        .map(|(&(from, _), &(_, index))| {
            let is_wide = function.type_of(index) == Type::I64;
            let builder = &mut Builder::at_end(function, from);
            (
                from,
                if is_wide {
                    builder.unary(UnaryOp::Trunc, Type::I32, index)
                } else {
                    index
                },
            )
        });
    let indices: Vec<(Block, Value)> = indices.collect();
    let value = match phi {
        Some(phi) => Builder::before(function, phi).phi(Type::I32, &indices),
        None => indices[0].1,
    };
    let span = function.terminator_span(block);
    function.set_terminator(
        block,
        InstData::Switch {
            value,
            default,
            cases,
        },
        span,
    );
    function.set_case_counts(block, counts);
    Some(())
}

/// Indices with equal entries share that entry's count.
fn counts_by_index(counts: &CaseCounts, entries: &[(i32, Constant)]) -> CaseCounts {
    let mut sharers: FxHashMap<i64, u64> = FxHashMap::default();
    for (_, entry) in entries {
        *sharers.entry(entry.signed()).or_default() += 1;
    }
    let share = |entry: i64| counts.within(entry..=entry).div_ceil(sharers[&entry]);
    let shares = entries
        .iter()
        .map(|&(index, entry)| (index, share(entry.signed())));
    CaseCounts::new(shares.filter(|it| it.1 > 0), 0)
}

impl Entry {
    /// How `value` is looked up, and by which index.
    fn of(function: &Function, mut value: Value) -> Option<(Entry, Value)> {
        let mut conversions = SmallVec::new();
        while let &InstData::Unary { op, to, operand } = function.def_data(value)? {
            (conversions.len() < conversions.inline_size()).then_some(())?;
            conversions.push((op, to));
            value = operand;
        }
        let (lookup, index) = Lookup::of(function, value)?;
        Some((
            Entry {
                lookup,
                conversions,
            },
            index,
        ))
    }

    /// Each index that stays within the table, with the value that it gives.
    fn entries(&self, module: &Module, cases: usize) -> Option<Vec<(i32, Constant)>> {
        let (table, places) = self
            .lookup
            .places(module, MAX_ENTRIES_PER_CASE * cases as u64)?;
        let read = match self.lookup.ty {
            Type::Ptr => Type::I64,
            ty => ty,
        };
        let entry = |(index, offset)| {
            let conversions = self.conversions.iter().rev();
            let convert = |it, &(op, to)| eval::unary(op, to, it);
            Some((
                index,
                conversions.fold(table.initial_value(read, offset)?, convert),
            ))
        };
        places.into_iter().map(entry).collect()
    }
}
