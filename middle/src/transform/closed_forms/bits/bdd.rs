//! Boolean functions as reduced ordered binary decision diagrams (Bryant).
//!
//! Equal functions get the same handle, however they were built. That is what lets the analysis of
//! bits see through any spelling.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

/// A function of the input bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Bit(u32);
entity_impl!(Bit, "bit");

impl Bit {
    pub(super) const ZERO: Bit = Bit(0);
    pub(super) const ONE: Bit = Bit(1);

    pub(super) fn as_constant(self) -> Option<bool> {
        (self <= Bit::ONE).then_some(self == Bit::ONE)
    }
}

impl From<bool> for Bit {
    fn from(constant: bool) -> Bit {
        Bit(constant.into())
    }
}

/// An input bit. Lower ones are decided first.
pub(super) type Variable = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    variable: Variable,
    /// The function if the variable is 0, and if it is 1.
    branches: [Bit; 2],
}

pub(super) struct Diagrams {
    nodes: PrimaryMap<Bit, Node>,
    unique: FxHashMap<Node, Bit>,
    choices: FxHashMap<[Bit; 3], Bit>,
    /// The steps that may still be taken. At zero, results mean nothing.
    pub(super) fuel: u32,
}

impl Diagrams {
    pub(super) fn new(fuel: u32) -> Diagrams {
        let leaves = [Bit::ZERO, Bit::ONE].map(|it| Node {
            variable: Variable::MAX,
            branches: [it; 2],
        });
        Diagrams {
            nodes: leaves.into_iter().collect(),
            unique: FxHashMap::default(),
            choices: FxHashMap::default(),
            fuel,
        }
    }

    pub(super) fn variable(&mut self, variable: Variable) -> Bit {
        self.node(Node {
            variable,
            branches: [Bit::ZERO, Bit::ONE],
        })
    }

    /// `if condition { a } else { b }`
    #[inline]
    pub(super) fn choose(&mut self, condition: Bit, a: Bit, b: Bit) -> Bit {
        match (condition, a, b) {
            (Bit::ONE, ..) => a,
            (Bit::ZERO, ..) => b,
            (_, Bit::ONE, Bit::ZERO) => condition,
            _ if a == b || self.fuel == 0 => a,
            _ => self.expand([condition, a, b]),
        }
    }

    /// Works out a choice for each value of the first variable of its operands.
    fn expand(&mut self, operands: [Bit; 3]) -> Bit {
        if let Some(&known) = self.choices.get(&operands) {
            return known;
        }
        self.fuel -= 1;
        let nodes = operands.map(|it| self.nodes[it]);
        let variable = nodes[0]
            .variable
            .min(nodes[1].variable)
            .min(nodes[2].variable);
        let branches = [0, 1].map(|side| {
            let [condition, a, b] = [0, 1, 2].map(|at| {
                if nodes[at].variable == variable {
                    nodes[at].branches[side]
                } else {
                    operands[at]
                }
            });
            self.choose(condition, a, b)
        });
        let result = self.node(Node { variable, branches });
        self.choices.insert(operands, result);
        result
    }

    pub(super) fn not(&mut self, a: Bit) -> Bit {
        self.choose(a, Bit::ZERO, Bit::ONE)
    }

    pub(super) fn and(&mut self, a: Bit, b: Bit) -> Bit {
        self.choose(a, b, Bit::ZERO)
    }

    pub(super) fn or(&mut self, a: Bit, b: Bit) -> Bit {
        self.choose(a, Bit::ONE, b)
    }

    pub(super) fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        let (a, b) = (a.min(b), a.max(b));
        let flipped = if a == Bit::ZERO { b } else { self.not(b) };
        self.choose(a, flipped, b)
    }

    /// The variables that `bit` depends on, in order, unless there are more than `most`.
    pub(super) fn support(&self, bit: Bit, most: usize) -> Option<Vec<Variable>> {
        let (mut found, mut stack) = (Vec::new(), vec![bit]);
        while let Some(bit) = stack.pop() {
            if let (None, Node { variable, branches }) = (bit.as_constant(), self.nodes[bit]) {
                found.extend((!found.contains(&variable)).then_some(variable));
                (found.len() <= most).then_some(())?;
                stack.extend(branches);
            }
        }
        found.sort_unstable();
        Some(found)
    }

    pub(super) fn evaluate(&self, mut bit: Bit, is_set: impl Fn(Variable) -> bool) -> bool {
        while bit.as_constant().is_none() {
            bit = self.nodes[bit].branches[usize::from(is_set(self.nodes[bit].variable))];
        }
        bit == Bit::ONE
    }

    fn node(&mut self, node: Node) -> Bit {
        match node.branches {
            [low, high] if low == high => low,
            _ => *self
                .unique
                .entry(node)
                .or_insert_with(|| self.nodes.push(node)),
        }
    }
}
