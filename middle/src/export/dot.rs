//! Control flow graphs in the language of Graphviz.
//!
//! IR text holds no quote or backslash inside a function, so labels need no escaping.

use crate::analysis::Dominators;
use crate::ir::{Block, FuncId, Function, InstData, Module};
use std::fmt::{self, Display, Formatter};

/// One graph with a cluster for each of `functions` that has a body.
pub fn dot<'a>(module: &'a Module, functions: &'a [FuncId]) -> impl Display {
    fmt::from_fn(move |out| {
        writeln!(out, "digraph cfg {{")?;
        writeln!(out, "  graph [fontname=monospace];")?;
        writeln!(out, "  node [fontname=monospace, shape=box];")?;
        writeln!(out, "  edge [fontname=monospace];")?;
        for &id in functions {
            if let Some(function) = module.body(id) {
                write_cluster(out, module, &module.declaration(id).name, function)?;
            }
        }
        writeln!(out, "}}")
    })
}

fn write_cluster(
    out: &mut Formatter<'_>,
    module: &Module,
    name: &str,
    function: &Function,
) -> fmt::Result {
    let tree = Dominators::new(function);
    let node = |block| format!("\"{name}/{}\"", function.block_name(block));
    writeln!(out, "  subgraph \"cluster_{name}\" {{")?;
    writeln!(out, "    label=\"@{name}\";")?;
    for block in function.blocks() {
        let label = function.block_name(block);
        write!(out, "    {} [label=\"{label}:\\l", node(block))?;
        for inst in function.insts(block) {
            write!(out, "  {}\\l", module.display_inst(function, inst))?;
        }
        writeln!(out, "\"];")?;
        for (target, label) in labelled_edges(function, block) {
            let is_back_edge = tree.is_reachable(block) && tree.dominates(target, block);
            let style = if is_back_edge { "dashed" } else { "solid" };
            let (from, to) = (node(block), node(target));
            writeln!(
                out,
                "    {from} -> {to} [label=\"{label}\", style={style}];"
            )?;
        }
    }
    writeln!(out, "  }}")
}

/// Each way out of `block`, with the value that chooses it.
fn labelled_edges(function: &Function, block: Block) -> Vec<(Block, String)> {
    match function.terminator_data(block) {
        Some(&InstData::Branch {
            if_true, if_false, ..
        }) => vec![(if_true, "true".into()), (if_false, "false".into())],
        Some(InstData::Switch { default, cases, .. }) => {
            let cases = cases.iter().map(|&(case, to)| (to, case.to_string()));
            cases.chain([(*default, "default".into())]).collect()
        }
        _ => {
            let targets = function.successors(block).iter();
            targets.map(|&target| (target, String::new())).collect()
        }
    }
}
