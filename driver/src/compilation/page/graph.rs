//! Control flow graphs for the page, laid out in layers by `dagre`.
//!
//! Most passes leave the graph alone, so each distinct graph is laid out once. A drawing has
//! `blocks`, each with its `name`, loop `depth` and `width`, and `edges`, each with `from`, `to` and `kind`.
//! If it was laid out, it has a `layout`: a box for each block and points for each
//! edge. The script draws a graph without one as a column of blocks, with arcs beside it.

use std::collections::HashMap;

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use serde_json::{Value, json};
use sysyc_middle::analysis::{Dominators, Loops};
use sysyc_middle::ir::{Function, InstData};

/// Layout takes more than linear time, and a larger graph is a tangle in any case.
const MAX_EDGES: usize = 150;
/// Sizes in pixels. They follow the font in `columns.css`.
const CHARACTER_WIDTH: f64 = 7.3;
const BOX_PADDING: f64 = 12.0;
const BOX_HEIGHT: f64 = 22.0;
const GAP: f64 = 12.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum EdgeKind {
    Plain,
    IfTrue,
    IfFalse,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Edge {
    from: usize,
    to: usize,
    kind: EdgeKind,
    /// Whether it goes back to the head of a loop.
    is_back: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    /// The name and loop depth of each block.
    blocks: Vec<(String, u32)>,
    edges: Vec<Edge>,
}

#[derive(Default)]
pub(super) struct Graphs {
    numbers: HashMap<Shape, usize>,
    drawings: Vec<Value>,
}

impl Graphs {
    /// The number of the drawing of `function`.
    pub(super) fn add(&mut self, function: &Function) -> usize {
        *self
            .numbers
            .entry(Shape::of(function))
            .or_insert_with_key(|shape| {
                self.drawings.push(shape.draw());
                self.drawings.len() - 1
            })
    }

    pub(super) fn drawings(&self) -> &[Value] {
        &self.drawings
    }
}

fn box_width(name: &str) -> f64 {
    name.len() as f64 * CHARACTER_WIDTH + BOX_PADDING
}

impl Shape {
    fn of(function: &Function) -> Self {
        let tree = Dominators::new(function);
        let loops = Loops::new(function, &tree);
        let numbers: HashMap<_, _> = function.blocks().zip(0..).collect();
        let mut shape = Self {
            blocks: Vec::new(),
            edges: Vec::new(),
        };
        for block in function.blocks() {
            shape.blocks.push((
                function.block_name(block).to_string(),
                loops.node_depth(block),
            ));
            shape
                .edges
                .extend(function.successors(block).iter().map(|&to| Edge {
                    from: numbers[&block],
                    to: numbers[&to],
                    kind: match function.terminator_data(block) {
                        Some(&InstData::Branch { if_true, .. }) if if_true == to => {
                            EdgeKind::IfTrue
                        }
                        Some(InstData::Branch { .. }) => EdgeKind::IfFalse,
                        _ => EdgeKind::Plain,
                    },
                    is_back: tree.is_reachable(block) && tree.dominates(to, block),
                }));
        }
        shape
    }

    fn draw(&self) -> Value {
        let blocks = self
            .blocks
            .iter()
            .map(|(name, depth)| json!({ "name": name, "depth": depth, "width": box_width(name).round() }));
        let edges = self.edges.iter().map(|edge| {
            let kind = match edge.kind {
                EdgeKind::Plain => "plain",
                EdgeKind::IfTrue => "true",
                EdgeKind::IfFalse => "false",
            };
            json!({ "from": edge.from, "to": edge.to, "kind": kind, "back": edge.is_back })
        });
        let is_small = self.edges.len().max(self.blocks.len()) <= MAX_EDGES;
        let layout = is_small.then(|| self.lay_out());
        json!({
            "blocks": blocks.collect::<Vec<_>>(),
            "edges": edges.collect::<Vec<_>>(),
            "layout": layout.flatten(),
        })
    }

    fn lay_out(&self) -> Option<Value> {
        // The layout turns a back edge round, and it may then lie on a forward edge.
        let mut graph = Graph::<NodeLabel, EdgeLabel>::with_options(GraphOptions {
            multigraph: true,
            ..GraphOptions::default()
        });
        for (number, (name, _)) in self.blocks.iter().enumerate() {
            let label = NodeLabel {
                width: box_width(name),
                height: BOX_HEIGHT,
                ..NodeLabel::default()
            };
            graph.set_node(number.to_string(), Some(label));
        }
        for edge in &self.edges {
            let label = Some(EdgeLabel::default());
            graph.set_edge(edge.from.to_string(), edge.to.to_string(), label, None);
        }
        let options = LayoutOptions {
            nodesep: GAP,
            edgesep: GAP / 3.0,
            ranksep: 2.0 * GAP,
            ..LayoutOptions::default()
        };
        dagre::layout(&mut graph, Some(options));

        let boxes = (0..self.blocks.len()).map(|number| {
            let node = graph.node(&number.to_string())?;
            Some([node.x?, node.y?, node.width, node.height].map(|it| it.round() as i64))
        });
        let paths = self.edges.iter().map(|edge| {
            let label = graph.edge(&edge.from.to_string(), &edge.to.to_string(), None)?;
            let points = label
                .points
                .iter()
                .map(|it| [it.x, it.y].map(|it| it.round() as i64));
            Some(points.collect::<Vec<_>>())
        });
        let (boxes, paths): (Option<Vec<_>>, Option<Vec<_>>) = (boxes.collect(), paths.collect());
        Some(json!({ "boxes": boxes?, "paths": paths? }))
    }
}
