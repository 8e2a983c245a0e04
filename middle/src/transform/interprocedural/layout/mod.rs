//! `array-layout`: transposes global arrays that are walked by columns, and pads rows that collide.
//!
//! Rows whose length is a multiple of a large power of two fall into a few sets of the cache. Both
//! changes only give subscripts new strides. That is right if every use of the array is known, in
//! whatever function, and [none sees it as flat storage](survey).

pub(crate) mod regroup;
mod survey;

use super::hotness::hotness;
use crate::analysis::Polynomial;
use crate::ir::{
    Contents, FuncId, Function, Global, Inst, InstData, MAX_OBJECT_BYTES, Module, Subscript,
};
use crate::pass::ModuleContext;
use survey::{Uses, survey};

/// Rows of a multiple of this many lines use at most 4 of the 64 sets of a first-level cache.
const COLLIDING_LINES: u32 = 16;
/// Fewer rows than this fit the ways of one set.
const MIN_ROWS: u64 = 5;
/// How much more often than along rows an array must be walked down columns to be transposed.
const TRANSPOSE_RATIO: f32 = 4.0;

/// The extent of a subscript that gets a new `stride`. It may be far more than the array has, and must still
/// fit the limit on size.
fn extent_at(stride: u32, extent: Option<u32>) -> Option<u32> {
    extent.map(|it| it.min(MAX_OBJECT_BYTES as u32 / stride))
}

/// Where the element `column` of `row` goes, in bytes: `row * row_bytes + column * column_bytes`.
#[derive(Clone, Copy)]
struct Layout {
    element_bytes: u32,
    old_row_bytes: u32,
    row_bytes: u32,
    column_bytes: u32,
}

/// A subscript that is not constant, and where it stands.
#[derive(Clone, Copy)]
struct Moving {
    id: FuncId,
    inst: Inst,
    subscript: Subscript,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    // Only an array that is larger than a few lines, times a few rows, can gain.
    let line = context.target().line_bytes();
    if module
        .globals()
        .all(|(_, it)| it.size() < MIN_ROWS * u64::from(COLLIDING_LINES * line))
    {
        return;
    }
    let mut spare_bytes = module.spare_bytes();
    for uses in survey(module, &context.program(module)) {
        let Some((layout, place)) = choose(module, context, &uses) else {
            continue;
        };
        let old = uses.globals.iter().map(|&it| module.global(it));
        let Some(globals) = old
            .clone()
            .map(|it| layout.rearranged(it))
            .collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        let left = (spare_bytes + old.map(Global::size).sum::<u64>())
            .checked_sub(globals.iter().map(Global::size).sum());
        let verdict = match uses.check_rows(module, layout.element_bytes, layout.old_row_bytes) {
            Err(user) => Err((user, "here it may be used as flat storage")),
            Ok(()) => left.ok_or(((place.id, place.inst), "the globals would pass their limit")),
        };
        let (id, inst) = verdict.map_or_else(|it| it.0, |_| (place.id, place.inst));
        let span = module.body(id).map(|it| it.span(inst)).unwrap_or_default();
        let name = module.global_name(uses.globals[0]);
        let context = &mut context.function(module, id);
        let done = if layout.column_bytes == layout.element_bytes {
            "padded"
        } else {
            "transposed"
        };
        match verdict {
            Ok(left) => spare_bytes = left,
            Err((_, reason)) => {
                context.missed(span, format_args!("`{name}` not {done}: {reason}"));
                continue;
            }
        }
        let message = format_args!("`{name}` {done}, to make better use of the cache");
        context.applied(span, message);
        context.count("arrays rearranged", globals.len());
        for (&id, global) in uses.globals.iter().zip(globals) {
            *module.global_mut(id) = global;
        }
        for &(id, subscript) in &uses.subscripts {
            module.edit_body(id, |body, _| layout.restride(body, subscript));
        }
    }
}

/// A better layout, and a subscript that chooses a row.
fn choose(
    module: &Module,
    context: &mut ModuleContext<'_>,
    uses: &Uses,
) -> Option<(Layout, Moving)> {
    let subscript_at = |&(id, inst): &(FuncId, Inst)| {
        let subscript = module
            .body(id)
            .and_then(|body| body.as_subscript(body.result(inst)?))?;
        Some(Moving {
            id,
            inst,
            subscript,
        })
    };
    let all: Vec<Moving> = uses.subscripts.iter().filter_map(subscript_at).collect();
    let moves = |it: &&Moving| {
        module
            .body(it.id)
            .is_some_and(|body| body.as_constant(it.subscript.index).is_none())
    };
    let moving: Vec<Moving> = all.iter().filter(moves).copied().collect();
    let Contents::Elements { ty, .. } = module.global(uses.globals[0]).contents else {
        return None;
    };
    let (line, element_bytes) = (context.target().line_bytes(), ty.bytes());
    let collides = |bytes: u32| bytes.is_multiple_of(COLLIDING_LINES * line);
    let staggered = |bytes| if collides(bytes) { bytes + line } else { bytes };
    let sizes = || uses.globals.iter().map(|&it| module.global(it).size());

    let row = *moving.iter().max_by_key(|it| it.subscript.stride)?;
    let size = sizes().max()?;
    let old_row_bytes = row.subscript.stride;
    let is_matrix = old_row_bytes >= line
        && all
            .iter()
            .all(|it| [element_bytes, old_row_bytes].contains(&it.subscript.stride));
    // A smaller array stays in the cache however it is walked.
    let is_large = size > context.target().cache_bytes().into() && sizes().all(|it| it == size);
    if is_matrix && is_large && is_walked_by_columns(module, context, &moving, old_row_bytes) {
        let column_bytes = staggered((size / u64::from(old_row_bytes)) as u32 * element_bytes);
        return Some((
            Layout {
                element_bytes,
                old_row_bytes,
                row_bytes: element_bytes,
                column_bytes,
            },
            row,
        ));
    }
    let row = *moving
        .iter()
        .filter(|it| collides(it.subscript.stride))
        .min_by_key(|it| it.subscript.stride)?;
    let (old_row_bytes, row_bytes) = (row.subscript.stride, staggered(row.subscript.stride));
    let layout = Layout {
        element_bytes,
        old_row_bytes,
        row_bytes,
        column_bytes: element_bytes,
    };
    (size >= MIN_ROWS * u64::from(old_row_bytes)).then_some((layout, row))
}

fn is_walked_by_columns(
    module: &Module,
    context: &mut ModuleContext<'_>,
    moving: &[Moving],
    row_bytes: u32,
) -> bool {
    let program = context.program(module);
    let calls = hotness(module, program.call_graph(), context);
    // How often a subscript moves with its innermost loop: that of columns, and that of rows.
    let mut moves = [0.0; 2];
    for (it, body) in moving
        .iter()
        .filter_map(|it| Some((it, module.body(it.id)?)))
    {
        let context = &mut context.function(module, it.id);
        let (block, loops) = (body.block_of(it.inst), context.loops(body));
        let around = loops
            .innermost(block)
            .filter(|&id| loops.children(id).is_empty());
        let is_local = |atom| {
            body.def_block(atom)
                .is_some_and(|home| loops.innermost(home) == around)
        };
        if around.is_some()
            && Polynomial::of(body, it.subscript.index)
                .atoms()
                .any(is_local)
        {
            moves[usize::from(it.subscript.stride == row_bytes)] +=
                calls[it.id] * context.frequencies(body).block(block);
        }
    }
    moves[1] > TRANSPOSE_RATIO * moves[0]
}

impl Layout {
    /// The same array in this layout, if it is made of whole rows and is not then too large.
    fn rearranged(self, global: &Global) -> Option<Global> {
        let Contents::Elements {
            ty,
            count,
            ref values,
        } = global.contents
        else {
            return None;
        };
        let columns = self.old_row_bytes / ty.bytes();
        (ty.bytes() == self.element_bytes && count.is_multiple_of(columns)).then_some(())?;
        let by_rows = u64::from(count / columns) * u64::from(self.row_bytes);
        let bytes = by_rows.max(u64::from(columns) * u64::from(self.column_bytes));
        (bytes <= MAX_OBJECT_BYTES).then_some(())?;
        let place =
            |at| (at / columns * self.row_bytes + at % columns * self.column_bytes) / ty.bytes();
        let moved = values.iter().map(|&(at, value)| (place(at), value));
        let mut rearranged = Global::variable(ty, bytes as u32 / ty.bytes(), moved.collect());
        rearranged.constant = global.constant;
        rearranged.attributes = global.attributes.clone();
        Some(rearranged)
    }

    fn restride(self, function: &mut Function, subscript: Inst) {
        let mut data = function.data(subscript).clone();
        if let InstData::Elem { stride, extent, .. } = &mut data {
            *stride = match stride.is_multiple_of(self.old_row_bytes) {
                true => *stride / self.old_row_bytes * self.row_bytes,
                false => *stride / self.element_bytes * self.column_bytes,
            };
            *extent = extent_at(*stride, *extent);
        }
        function.replace_data(subscript, data);
    }
}
