//! Groups the arrays of a program into classes that no address crosses (after Steensgaard).
//!
//! An address parameter is in the class of everything passed to it. Whatever holds for all the
//! accesses to a class therefore holds for each array in it, wherever it is accessed from.

use crate::analysis::{Origin, Origins};
use crate::ir::{FuncId, Function, GlobalId, InstData, Linkage, Module, Type, Value};
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

/// A set of arrays, with the parameters that may point into them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ArrayClass(u32);
entity_impl!(ArrayClass, "class");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Member {
    Global(GlobalId),
    Param(FuncId, u32),
    /// Local arrays, and whatever else is not tracked.
    Other,
}

/// The class of each global and of each address parameter.
pub(crate) struct ArrayClasses {
    members: FxHashMap<Member, ArrayClass>,
    leaders: PrimaryMap<ArrayClass, ArrayClass>,
}

impl ArrayClasses {
    /// Gives nothing if some address is too tangled to follow.
    pub(crate) fn new(module: &Module) -> Option<ArrayClasses> {
        let mut this = ArrayClasses {
            members: FxHashMap::default(),
            leaders: PrimaryMap::new(),
        };
        this.class(Member::Other);
        for (id, _) in module.globals() {
            this.class(Member::Global(id));
        }
        for (id, body) in module.bodies() {
            let params = body.params().iter().zip(0..);
            for (_, at) in params.filter(|it| body.type_of(*it.0) == Type::Ptr) {
                this.class(Member::Param(id, at));
                if module.declaration(id).linkage != Linkage::Internal {
                    this.join(Member::Param(id, at), Member::Other);
                }
            }
            for inst in body.all_insts() {
                match body.data(inst) {
                    InstData::Call {
                        callee, arguments, ..
                    } if module.body(*callee).is_some() => {
                        let arguments = arguments.iter().zip(0..);
                        for (&argument, at) in
                            arguments.filter(|it| body.type_of(*it.0) == Type::Ptr)
                        {
                            this.join_origins(Member::Param(*callee, at), id, body, argument)?;
                        }
                    }
                    InstData::Phi { .. } | InstData::Select { .. } => {
                        if let Some(merged) = body
                            .result(inst)
                            .filter(|&it| body.type_of(it) == Type::Ptr)
                        {
                            let first = Origins::of(body, merged).iter().next();
                            this.join_origins(
                                first.map_or(Member::Other, |it| member(id, it)),
                                id,
                                body,
                                merged,
                            )?;
                        }
                    }
                    _ => {}
                }
            }
        }
        for class in this.leaders.keys() {
            this.leaders[class] = this.find(class);
        }
        Some(this)
    }

    /// The class that `address`, a value of the function `id`, points into. There is none if it
    /// may point into a local array, or into one from outside the program.
    pub(crate) fn of(&self, id: FuncId, function: &Function, address: Value) -> Option<ArrayClass> {
        self.tracked(member(id, Origins::of(function, address).iter().next()?))
    }

    /// The class of a global, unless it shares a parameter with an array that has none.
    pub(crate) fn of_global(&self, id: GlobalId) -> Option<ArrayClass> {
        self.tracked(Member::Global(id))
    }

    fn tracked(&self, member: Member) -> Option<ArrayClass> {
        let [class, other] = [member, Member::Other].map(|it| self.leaders[self.members[&it]]);
        (class != other).then_some(class)
    }

    fn join_origins(
        &mut self,
        with: Member,
        id: FuncId,
        function: &Function,
        address: Value,
    ) -> Option<()> {
        for origin in Origins::of(function, address).iter() {
            if matches!(origin, Origin::Anything | Origin::AnyGlobal) {
                return None;
            }
            self.join(with, member(id, origin));
        }
        Some(())
    }

    fn class(&mut self, member: Member) -> ArrayClass {
        let leaders = &mut self.leaders;
        *self
            .members
            .entry(member)
            .or_insert_with(|| leaders.push(leaders.next_key()))
    }

    fn find(&mut self, mut class: ArrayClass) -> ArrayClass {
        while self.leaders[class] != class {
            self.leaders[class] = self.leaders[self.leaders[class]];
            class = self.leaders[class];
        }
        class
    }

    fn join(&mut self, a: Member, b: Member) {
        let [a, b] = [a, b].map(|it| self.class(it));
        let [a, b] = [a, b].map(|it| self.find(it));
        self.leaders[a.max(b)] = a.min(b);
    }
}

fn member(function: FuncId, origin: Origin) -> Member {
    match origin {
        Origin::Global(id) => Member::Global(id),
        Origin::Param(at) => Member::Param(function, at),
        _ => Member::Other,
    }
}
