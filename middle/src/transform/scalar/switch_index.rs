//! `switch-index`: lets a `switch` on an entry of a constant table switch on the index.
//!
//! That is how threaded code looks, as an interpreter's jump through a table of labels. The jump then needs
//! one table and not two. Where paths meet before the `switch`, each may have looked the entry up for itself.

use crate::analysis::constant_offset;
use crate::ir::{
    BinaryOp, Block, Builder, CaseCounts, Constant, Function, GlobalId, InstData, Module, Type,
    UnaryOp, Value, eval,
};
use crate::pass::Context;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The most entries for each case, so that the new `switch` is not much larger.
const MAX_ENTRIES_PER_CASE: u64 = 4;

/// How an entry is found from its index.
#[derive(Clone, PartialEq)]
struct Lookup {
    table: GlobalId,
    start: i64,
    stride: i64,
    ty: Type,
    /// What is done to the entry, last first.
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
    let lookups = inputs.iter().map(|&(_, it)| Lookup::of(function, it));
    let lookups: Vec<(Lookup, Value)> = lookups.collect::<Option<_>>()?;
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

impl Lookup {
    /// How `value` is looked up, and by which index.
    fn of(function: &Function, mut value: Value) -> Option<(Lookup, Value)> {
        let mut conversions = SmallVec::new();
        while let &InstData::Unary { op, to, operand } = function.def_data(value)? {
            (conversions.len() < conversions.inline_size()).then_some(())?;
            conversions.push((op, to));
            value = operand;
        }
        let &InstData::Load { ty, address } = function.def_data(value)? else {
            return None;
        };
        let (address, outer) = constant_offset(function, address);
        let step = function.as_displacement(address)?;
        let (index, scale) = function
            .as_binary_with(BinaryOp::Mul, step.index)
            .filter(|_| function.type_of(step.index) == Type::I64)
            .unwrap_or((step.index, 1));
        let stride = scale.checked_mul(step.stride.into())?;
        // A product by a small power of two that wraps still has the index in its low bits.
        (stride.count_ones() == 1 && (1..=i64::from(i32::MAX)).contains(&stride)).then_some(())?;
        let (base, inner) = constant_offset(function, step.base);
        let start = i32::try_from(outer.checked_add(inner)?).ok()?.into();
        Some((
            Lookup {
                table: function.as_global(base)?,
                start,
                stride,
                ty,
                conversions,
            },
            index,
        ))
    }

    /// Each index that stays within the table, with the value that it gives.
    fn entries(&self, module: &Module, cases: usize) -> Option<Vec<(i32, Constant)>> {
        let table = Some(module.global(self.table)).filter(|it| it.constant && !it.is_outside())?;
        (table.size() / self.stride as u64 <= MAX_ENTRIES_PER_CASE * cases as u64).then_some(())?;
        let last = table.size() as i64 - i64::from(self.ty.bytes());
        let offsets = (self.start.rem_euclid(self.stride)..=last).step_by(self.stride as usize);
        let entry = |offset: i64| {
            let read = if self.ty == Type::Ptr {
                Type::I64
            } else {
                self.ty
            };
            let conversions = self.conversions.iter().rev();
            let value = conversions.fold(table.initial_value(read, offset)?, |it, &(op, to)| {
                eval::unary(op, to, it)
            });
            Some((
                i32::try_from((offset - self.start) / self.stride).ok()?,
                value,
            ))
        };
        offsets.map(entry).collect()
    }
}
