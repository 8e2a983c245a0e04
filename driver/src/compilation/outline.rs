//! Where the functions and loops of a program lie in its source.
//!
//! This is read off the unoptimised IR. Every later instruction keeps its span, so it can be traced
//! to the function and the loops that it was written in, however it has been inlined or unrolled.

use sysyc_middle::analysis::{Dominators, Loops};
use sysyc_middle::ir::{Function, Inst, Module, Span};

/// The text that the instructions of a function or a loop came from.
pub(crate) struct Region {
    /// The name of the function, or of the one around the loop.
    pub(crate) function: String,
    pub(crate) span: Span,
}

impl Region {
    pub(crate) fn holds(&self, span: Span) -> bool {
        span.is_known() && self.span.range().contains(&(span.start as usize))
    }
}

pub(crate) fn functions(module: &Module) -> Vec<Region> {
    let regions = module.bodies().map(|(id, body)| Region {
        function: module.declaration(id).name.clone(),
        span: hull(body, body.all_insts()),
    });
    regions.collect()
}

pub(crate) fn loops(module: &Module) -> Vec<Region> {
    let mut regions = Vec::new();
    for (id, body) in module.bodies() {
        let loops = Loops::new(body, &Dominators::new(body));
        regions.extend(loops.inner_first().map(|it| Region {
            function: module.declaration(id).name.clone(),
            span: hull(
                body,
                loops.blocks(it).iter().flat_map(|&block| body.insts(block)),
            ),
        }));
    }
    regions
}

/// The smallest span that covers all of `insts`.
fn hull(body: &Function, insts: impl Iterator<Item = Inst>) -> Span {
    let spans = insts.map(|it| body.span(it)).filter(|it| it.is_known());
    spans.reduce(Span::to).unwrap_or_default()
}
