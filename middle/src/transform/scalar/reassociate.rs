//! `reassociate`: regroups integer sums, products and bit operations so that more is invariant.
//!
//! A tree of one operator whose inner nodes have no other user is flattened. Its leaves are combined
//! again from the outermost loop inwards, with constants folded and repeated leaves counted. A value
//! carried round the loop goes last, so that the next iteration waits for one operation only. The new
//! tree is kept if it is cheaper. Floats are never regrouped.

use crate::analysis::Loops;
use crate::ir::{BinaryOp, Block, Builder, Constant, Function, Inst, InstData, Value, eval};
use crate::pass::Context;
use crate::transform::support::remove_if_dead;

/// How much more an operation costs for each loop that it must be in.
const LOOP_COST: f32 = 8.0;

struct Leaf {
    value: Value,
    /// How often it occurs in a sum, subtractions counting negatively; otherwise 1.
    count: i64,
    /// The number of loops around the tree in which the value changes.
    depth: u32,
    is_carried: bool,
}

/// An operation within a tree.
#[derive(Clone, Copy)]
struct Node {
    inst: Inst,
    /// -1 if it is subtracted.
    sign: i64,
    /// The place of its user among the nodes.
    parent: usize,
    /// The operations from it to the root, itself included.
    distance: f32,
    /// The greatest depth of a leaf under it.
    depth: u32,
}

struct Tree {
    op: BinaryOp,
    leaves: Vec<Leaf>,
    constant: Option<Constant>,
    /// What the tree costs as it stands, once its invariant parts are hoisted.
    cost: f32,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let (tree, loops) = (context.dominators(function), context.loops(function));
    let insts = function.insts_in(tree.reverse_postorder());
    let roots: Vec<Inst> = insts
        .filter(|&inst| is_root(function, &loops, inst))
        .collect();
    for root in roots {
        if function.has_inst(root)
            && let Some(mut tree) = Tree::flatten(function, &loops, root)
            && tree.regroup() < tree.cost
        {
            let operands: Vec<Value> = function.data(root).operands().collect();
            let value = tree.emit(&mut Builder::before(function, root), operands[0]);
            if let Some(result) = function.result(root) {
                function.name_value_after(value, result);
            }
            function.replace_with_value(root, value);
            operands
                .into_iter()
                .for_each(|operand| remove_if_dead(function, operand));
            context.count("expressions regrouped", 1);
        }
    }
}

/// The associative operator that `inst` belongs to; a subtraction belongs to a sum.
fn family(function: &Function, inst: Inst) -> Option<BinaryOp> {
    match *function.data(inst) {
        InstData::Binary {
            op: BinaryOp::Sub, ..
        } => Some(BinaryOp::Add),
        InstData::Binary { op, .. } => op.is_associative().then_some(op),
        _ => None,
    }
}

/// Whether `inst` is an inner node of its only user's tree.
fn is_inner(function: &Function, loops: &Loops<Block>, inst: Inst) -> bool {
    let Some(&[only]) = function.result(inst).map(|it| function.uses(it)) else {
        return false;
    };
    let loop_of = |inst| loops.innermost(function.block_of(inst));
    family(function, inst) == family(function, only.inst()) && loop_of(inst) == loop_of(only.inst())
}

fn is_root(function: &Function, loops: &Loops<Block>, inst: Inst) -> bool {
    let has_inner = || {
        let mut operands = function
            .data(inst)
            .operands()
            .filter_map(|it| function.def_inst(it));
        operands.any(|operand| is_inner(function, loops, operand))
    };
    family(function, inst).is_some() && !is_inner(function, loops, inst) && has_inner()
}

impl Tree {
    fn flatten(function: &Function, loops: &Loops<Block>, root: Inst) -> Option<Tree> {
        let mut tree = Tree {
            op: family(function, root)?,
            leaves: Vec::new(),
            constant: None,
            cost: 0.0,
        };
        let around = loops.innermost(function.block_of(root));
        let mut nodes = vec![Node {
            inst: root,
            sign: 1,
            parent: 0,
            distance: 1.0,
            depth: 0,
        }];
        let mut next = 0;
        while let Some(&Node {
            inst,
            sign,
            distance,
            ..
        }) = nodes.get(next)
        {
            let subtracts =
                matches!(*function.data(inst), InstData::Binary { op, .. } if op == BinaryOp::Sub);
            for (value, negated) in function.data(inst).operands().zip([false, subtracts]) {
                let count = if negated { -sign } else { sign };
                let def = function.def_inst(value);
                if let Some(inner) = def.filter(|&it| is_inner(function, loops, it)) {
                    nodes.push(Node {
                        inst: inner,
                        sign: count,
                        parent: next,
                        distance: distance + 1.0,
                        depth: 0,
                    });
                } else if let Some(constant) = function.as_constant(value) {
                    tree.fold(Constant::new(
                        constant.ty(),
                        constant.signed().wrapping_mul(count),
                    ));
                } else {
                    let home = function.def_block(value);
                    let mut shared = home.into_iter().flat_map(|it| loops.around(it));
                    let shared = shared.find(|&id| around.is_some_and(|it| loops.encloses(id, it)));
                    let depth = shared.map_or(0, |id| loops.depth(id));
                    let is_carried = home == around.map(|id| loops.header(id))
                        && def.is_some_and(|phi| function.data(phi).is_phi())
                        && function.uses(value).len() == 1;
                    tree.cost += if is_carried { distance } else { 0.0 };
                    nodes[next].depth = nodes[next].depth.max(depth);
                    tree.leaves.push(Leaf {
                        value,
                        count,
                        depth,
                        is_carried,
                    });
                }
            }
            next += 1;
        }
        while let Some(Node { parent, depth, .. }) = nodes.pop() {
            tree.cost += cost_at(depth);
            if let Some(parent) = nodes.get_mut(parent) {
                parent.depth = parent.depth.max(depth);
            }
        }
        Some(tree)
    }

    fn fold(&mut self, constant: Constant) {
        self.constant = Some(
            self.constant
                .map_or(constant, |it| eval::binary(self.op, it, constant)),
        );
    }

    /// Puts the leaves in their new order, and returns what the tree then costs.
    fn regroup(&mut self) -> f32 {
        self.leaves
            .sort_by_key(|leaf| (leaf.depth, leaf.is_carried, leaf.value));
        if self.op == BinaryOp::Add {
            self.leaves.dedup_by(|leaf, kept| {
                kept.count += if leaf.value == kept.value {
                    leaf.count
                } else {
                    0
                };
                leaf.value == kept.value
            });
            self.leaves.retain(|leaf| leaf.count != 0);
            self.leaves
                .sort_by_key(|leaf| (leaf.depth, leaf.is_carried, leaf.count < 0));
        }
        let mut cost = 0.0;
        for (position, leaf) in self.leaves.iter().enumerate() {
            let combines = position > 0 || self.constant.is_some() || leaf.count < 0;
            cost += cost_at(leaf.depth)
                * f32::from(u8::from(combines) + u8::from(leaf.count.abs() > 1));
            cost += if leaf.is_carried {
                (self.leaves.len() - position) as f32
            } else {
                0.0
            };
        }
        cost
    }

    /// Emits the regrouped tree, which has the type of `like`.
    fn emit(&self, builder: &mut Builder<'_>, like: Value) -> Value {
        let zero = Constant::zero(builder.function().type_of(like));
        // The constant joins the outermost leaves, last, where an address can take it as its offset.
        let outermost = self
            .leaves
            .iter()
            .take_while(|it| it.depth == self.leaves[0].depth && !it.is_carried);
        let constant_after = outermost.count().max(1) - 1;
        let mut constant = self.constant.map(|it| builder.constant(it));
        let mut total = None;
        for (position, leaf) in self.leaves.iter().enumerate() {
            let term = match leaf.count.abs() {
                1 => leaf.value,
                times => builder.binary_with(BinaryOp::Mul, leaf.value, times),
            };
            let mut sum = match total {
                Some(total) => builder.binary(
                    if leaf.count < 0 {
                        BinaryOp::Sub
                    } else {
                        self.op
                    },
                    total,
                    term,
                ),
                None if leaf.count > 0 => term,
                None => {
                    let minuend = constant.take().unwrap_or_else(|| builder.constant(zero));
                    builder.binary(BinaryOp::Sub, minuend, term)
                }
            };
            if let Some(constant) = constant.take_if(|_| position == constant_after) {
                sum = builder.binary(self.op, sum, constant);
            }
            total = Some(sum);
        }
        total.or(constant).unwrap_or_else(|| builder.constant(zero))
    }
}

fn cost_at(depth: u32) -> f32 {
    /// Deeper nests count alike, which keeps the cost finite.
    const MAX_DEPTH: u32 = 6;
    LOOP_COST.powi(depth.min(MAX_DEPTH) as i32)
}
