//! `array-layout`: transposes global arrays that are walked by columns, and pads rows that collide.
//!
//! Rows whose length is a multiple of a large power of two fall into a few sets of the cache. Both
//! changes only give subscripts new strides. That is right if every use of the array is known, in
//! whatever function, and [none sees it as flat storage](survey).

mod survey;

use super::hotness::hotness;
use crate::analysis::{CallGraph, Polynomial};
use crate::ir::{Contents, FuncId, Function, Global, Inst, InstData, MAX_OBJECT_BYTES, Module};
use crate::pass::ModuleContext;
use crate::target::LINE_BYTES;
use survey::{Uses, survey};

/// Rows of a multiple of this use at most 4 of the 64 sets of the first-level cache.
const COLLIDING_BYTES: u32 = 1024;

/// Fewer rows than this fit the ways of one set.
const MIN_ROWS: u64 = 5;
/// A smaller array stays in the cache however it is walked.
const MIN_TRANSPOSED_BYTES: u64 = 32 << 10;
/// How much more often than along rows an array must be walked down columns to be transposed.
const TRANSPOSE_RATIO: f32 = 4.0;

/// Where the element `column` of `row` goes, in bytes: `row * row_bytes + column * column_bytes`.
#[derive(Clone, Copy)]
struct Layout {
    old_row_bytes: u32,
    row_bytes: u32,
    column_bytes: u32,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    let mut spare_bytes = module.spare_bytes();
    for uses in survey(module) {
        let Some((layout, (id, subscript))) =
            transposed(module, context, &uses).or_else(|| padded(module, &uses))
        else {
            continue;
        };
        let done = if layout.column_bytes == 4 {
            "padded"
        } else {
            "transposed"
        };
        let name = module.global_name(uses.globals[0]).to_string();
        let span_of = |id, inst| {
            module
                .body(id)
                .map(|it: &Function| it.span(inst))
                .unwrap_or_default()
        };
        let globals: Option<Vec<Global>> = uses
            .globals
            .iter()
            .map(|&it| layout.rearranged(module.global(it)))
            .collect();
        let Some(globals) = globals else { continue };
        if let Err((id, user)) = uses.check_rows(module, layout.old_row_bytes) {
            context.function(module, id).missed(
                span_of(id, user),
                format_args!("`{name}` not {done}: here it may be used as flat storage"),
            );
            continue;
        }
        let old_bytes: u64 = uses
            .globals
            .iter()
            .map(|&it| module.global(it).size())
            .sum();
        let new_bytes: u64 = globals.iter().map(Global::size).sum();
        let Some(left) = (spare_bytes + old_bytes).checked_sub(new_bytes) else {
            context.function(module, id).missed(
                span_of(id, subscript),
                format_args!("`{name}` not {done}: the globals would pass their limit"),
            );
            continue;
        };
        spare_bytes = left;
        context.function(module, id).applied(
            span_of(id, subscript),
            format_args!("`{name}` {done}, to make better use of the cache"),
        );
        context.count("arrays rearranged", globals.len());
        for (&id, global) in uses.globals.iter().zip(globals) {
            *module.global_mut(id) = global;
        }
        for &(id, subscript) in &uses.subscripts {
            module
                .body_mut(id)
                .into_iter()
                .for_each(|body| layout.restride(body, subscript));
        }
    }
}

/// Each subscript that is not constant, with its stride.
fn moving_subscripts<'m>(
    module: &'m Module,
    uses: &'m Uses,
) -> impl Iterator<Item = (u32, (FuncId, Inst))> {
    uses.subscripts
        .iter()
        .filter_map(|&(id, inst)| match *module.body(id)?.data(inst) {
            InstData::Elem { stride, index, .. }
                if module.body(id)?.as_constant(index).is_none() =>
            {
                Some((stride, (id, inst)))
            }
            _ => None,
        })
}

fn staggered(row_bytes: u32) -> u32 {
    row_bytes
        + if row_bytes.is_multiple_of(COLLIDING_BYTES) {
            LINE_BYTES
        } else {
            0
        }
}

fn padded(module: &Module, uses: &Uses) -> Option<(Layout, (FuncId, Inst))> {
    let (old_row_bytes, place) = moving_subscripts(module, uses)
        .filter(|it| it.0.is_multiple_of(COLLIDING_BYTES))
        .min()?;
    let has_many_rows = uses
        .globals
        .iter()
        .any(|&it| module.global(it).size() >= MIN_ROWS * u64::from(old_row_bytes));
    has_many_rows.then_some((
        Layout {
            old_row_bytes,
            row_bytes: staggered(old_row_bytes),
            column_bytes: 4,
        },
        place,
    ))
}

fn transposed(
    module: &Module,
    context: &mut ModuleContext<'_>,
    uses: &Uses,
) -> Option<(Layout, (FuncId, Inst))> {
    let (old_row_bytes, place) = moving_subscripts(module, uses)
        .max()
        .filter(|it| it.0 >= LINE_BYTES)?;
    let size = module.global(uses.globals[0]).size();
    let is_matrix =
        uses.subscripts.iter().all(
            |&(id, it)| match module.body(id).map(|body| body.data(it)) {
                Some(&InstData::Elem { stride, .. }) => stride == 4 || stride == old_row_bytes,
                _ => false,
            },
        );
    if !is_matrix
        || size < MIN_TRANSPOSED_BYTES
        || uses
            .globals
            .iter()
            .any(|&it| module.global(it).size() != size)
    {
        return None;
    }
    let calls = hotness(module, &CallGraph::new(module), context);
    // How often a subscript moves with its innermost loop: that of columns, and that of rows.
    let mut moves = [0.0; 2];
    for (stride, (id, subscript)) in moving_subscripts(module, uses) {
        let (body, context) = (module.body(id)?, &mut context.function(module, id));
        let (block, loops) = (body.block_of(subscript), context.loops(body));
        let index = Polynomial::of(body, body.data(subscript).operand(1)?);
        let is_local = |atom| {
            body.def_block(atom)
                .is_some_and(|home| loops.innermost(home) == loops.innermost(block))
        };
        if loops
            .innermost(block)
            .is_some_and(|it| loops.children(it).is_empty())
            && index.atoms().any(is_local)
        {
            moves[usize::from(stride != 4)] += calls[id] * context.frequencies(body).block(block);
        }
    }
    let column_bytes = staggered(u32::try_from(size / u64::from(old_row_bytes) * 4).ok()?);
    (moves[1] > TRANSPOSE_RATIO * moves[0]).then_some((
        Layout {
            old_row_bytes,
            row_bytes: 4,
            column_bytes,
        },
        place,
    ))
}

impl Layout {
    /// The same array in this layout, if it is made of whole rows of words and is not then too large.
    fn rearranged(self, global: &Global) -> Option<Global> {
        let Contents::Elements {
            ty,
            count,
            ref values,
        } = global.contents
        else {
            return None;
        };
        let columns = self.old_row_bytes / 4;
        let bytes = (u64::from(count / columns) * u64::from(self.row_bytes))
            .max(u64::from(columns) * u64::from(self.column_bytes));
        if ty.bytes() != 4 || !count.is_multiple_of(columns) || bytes > MAX_OBJECT_BYTES {
            return None;
        }
        let moved = values.iter().map(|&(at, value)| {
            (
                (at / columns * self.row_bytes + at % columns * self.column_bytes) / 4,
                value,
            )
        });
        Some(Global {
            constant: global.constant,
            ..Global::variable(ty, (bytes / 4) as u32, moved.collect())
        })
    }

    fn restride(self, function: &mut Function, subscript: Inst) {
        let mut data = function.data(subscript).clone();
        if let InstData::Elem { stride, .. } = &mut data {
            *stride = match stride.is_multiple_of(self.old_row_bytes) {
                true => *stride / self.old_row_bytes * self.row_bytes,
                false => *stride / 4 * self.column_bytes,
            };
        }
        function.replace_data(subscript, data);
    }
}
