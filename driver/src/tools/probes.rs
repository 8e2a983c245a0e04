//! Records a [profile](super::branch_profile) on the simulator.
//!
//! Every function, branch and switch of the unoptimised IR first calls the *probe*, with a number for the
//! place and the value that it tests. The simulator leaves that call to a [`Recorder`], which counts, and
//! runs a branch predictor. So the counts owe nothing to the code that is made of a branch.
//!
//! The numbers start from a hash of the function, so files that are compiled apart need not agree on them.
//! Each lists its functions in a section, which the linker gathers.

use object::{Object, ObjectSection};
use rustc_hash::FxHashMap;
use sysyc_frontend::Source;
use sysyc_middle::ir::{
    Builder, FuncId, Function, Global, Inst, Linkage, Module, Signature, Symbol, Type, UnaryOp,
};
use sysyc_simulator::{BranchPredictor, Call, Fault};

use super::branch_profile::{BranchProfile, FunctionProfile, decisions, defined, hash};

/// No function of SysY or C can have this name.
pub(crate) const PROBE: &str = "sysyc.probe";
/// It has a line of JSON for each file.
const SECTION: &str = ".sysyc.probes";

/// Functions by name, each with counts of zero.
pub(super) struct Listing(Vec<(String, FunctionProfile)>);

/// Adds the calls of the probe to `module`.
pub(super) fn instrument(module: &mut Module, source: &Source) -> Listing {
    let probe = module.declare(PROBE, signature(), Linkage::ExternalReadOnly);
    let functions = defined(module).into_iter().map(|(id, name)| {
        let body = module.body_mut(id).expect("it is defined");
        let function = (name, FunctionProfile::blank(body, source));
        let (branches, switches) = decisions(body);
        let entry = body.first_inst(body.entry());
        let places = entry.into_iter().chain(branches).chain(switches);
        for (index, (place, number)) in places.zip(numbers(&function)).enumerate() {
            add_probe(body, place, probe, number, index > 0);
        }
        function
    });
    Listing(functions.collect())
}

fn signature() -> Signature {
    Signature::new([Type::I64, Type::I32], None)
}

/// Those of the entry of a function, of its branches, and then of its switches.
fn numbers(function: &(String, FunctionProfile)) -> impl Iterator<Item = u64> + use<> {
    let text = serde_json::to_vec(function).expect("every key is a number");
    let first = hash(text.into_iter());
    (0..).map(move |it| first.wrapping_add(it))
}

fn add_probe(body: &mut Function, place: Inst, probe: FuncId, number: u64, decides: bool) {
    let tested = body.data(place).operand(0).filter(|_| decides);
    let mut builder = Builder::before(body, place);
    let value = match tested {
        Some(it) if builder.function().type_of(it) == Type::I1 => {
            builder.unary(UnaryOp::ZExt, Type::I32, it)
        }
        Some(it) => it,
        None => builder.constant(0),
    };
    let number = builder.constant(number.cast_signed());
    builder.call(probe, None, &[number, value]);
}

impl Listing {
    /// Makes the instrumented `module` fit for the system's linker: it gets this listing, and a weak probe
    /// that does nothing.
    pub(super) fn embed(&self, module: &mut Module) {
        let line = serde_json::to_string(&self.0).expect("every key is a number") + "\n";
        let mut listing = Global::bytes(line.into_bytes());
        listing.attributes.section = Some(SECTION.to_owned());
        module.add_global(SECTION, listing);

        let mut body = Function::new(&signature());
        let entry = body.entry();
        Builder::at_end(&mut body, entry).ret(None);
        let idle = module.declare(PROBE, signature(), Linkage::Local);
        module.define(idle, body);
        let attributes = module.attributes_mut(module.symbol(PROBE).expect("it is declared"));
        (attributes.weak, attributes.alias_of) = (true, Some(Symbol::Function(idle)));
    }

    /// All that were embedded in the objects of `executable`, if any was.
    pub(super) fn of(executable: &[u8]) -> Option<Self> {
        let file = object::File::parse(executable).ok()?;
        let text = file.section_by_name(SECTION)?.data().ok()?;
        // The linker may pad with zeros.
        let lines = text
            .split(|it| b"\n\0".contains(it))
            .filter(|it| !it.is_empty());
        let files: Result<Vec<Vec<_>>, _> = lines.map(serde_json::from_slice).collect();
        // Without its symbol, the simulator would not find the probe.
        file.symbol_by_name(PROBE)?;
        Some(Self(files.ok()?.into_iter().flatten().collect()))
    }
}

#[derive(Clone, Copy)]
enum Place {
    Entry,
    /// Its position in its function, and its number for the predictor.
    Branch(usize, u32),
    Switch(usize),
}

/// Counts the calls of the probe.
pub(crate) struct Recorder {
    functions: Vec<(String, FunctionProfile)>,
    /// By number, with the position of its function.
    places: FxHashMap<u64, (usize, Place)>,
    predictor: BranchPredictor,
}

impl Recorder {
    pub(super) fn new(Listing(functions): Listing) -> Self {
        let (mut places, mut serials) = (FxHashMap::default(), 0..);
        for (position, function) in functions.iter().enumerate() {
            let branches = (0..function.1.branches.len()).zip(&mut serials);
            let own = [Place::Entry]
                .into_iter()
                .chain(branches.map(|(index, serial)| Place::Branch(index, serial)))
                .chain((0..function.1.switches.len()).map(Place::Switch));
            // Of the copies that a header's function has in many files, the last counts for all.
            places.extend(numbers(function).zip(own.map(|it| (position, it))));
        }
        Self {
            functions,
            places,
            predictor: BranchPredictor::default(),
        }
    }

    pub(crate) fn note(&mut self, call: &Call<'_>) -> Result<(), Fault> {
        let (number, value) = (call.word(0)?, call.word(1)? as i32);
        let Some(&(position, place)) = self.places.get(&number) else {
            return Ok(());
        };
        let counts = &mut self.functions[position].1;
        match place {
            Place::Entry => *counts.entered.get_or_insert(0) += 1,
            Place::Branch(index, serial) => {
                let (outcomes, holds) = (&mut counts.branches[index], value != 0);
                outcomes.held += u64::from(holds);
                outcomes.failed += u64::from(!holds);
                outcomes.mispredicted += u64::from(self.predictor.mispredicts(serial, holds));
            }
            Place::Switch(index) => {
                let choices = &mut counts.switches[index];
                *choices.cases.get_mut(&value).unwrap_or(&mut choices.others) += 1;
            }
        }
        Ok(())
    }

    /// `profile`, with all that was counted added.
    pub(super) fn added_to(self, mut profile: BranchProfile) -> BranchProfile {
        for (name, counts) in self.functions {
            profile.add(name, counts);
        }
        profile
    }
}
