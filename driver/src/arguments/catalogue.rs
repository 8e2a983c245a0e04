//! What the compiler tells about itself: its passes, and how a shell completes its options.

use clap::CommandFactory;
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap_complete::Shell;
use sysyc_backend_riscv as backend;
use sysyc_middle::pass::{PassInfo, PassOption, Registry};

use super::{Arguments, program_name};

/// The passes on the IR, then those of the back end.
pub(crate) fn all_passes(registry: &Registry) -> impl Iterator<Item = PassInfo> + Clone {
    let middle = registry.passes().iter().map(|pass| pass.info());
    middle.chain(backend::PASSES.iter().copied())
}

pub(crate) fn pass_list(registry: &Registry) -> String {
    let row = |pass: PassInfo, options: &[PassOption]| {
        let options = options
            .iter()
            .map(|it| format!(" <{}={}>", it.name, it.default));
        format!(
            "  {:<20} {}{}\n",
            pass.name,
            pass.summary,
            String::from_iter(options)
        )
    };
    let mut list = String::from("Passes on the IR, for --passes and --print-*:\n");
    list.extend(
        registry
            .passes()
            .iter()
            .map(|it| row(it.info(), it.options())),
    );
    list += "\nPasses of the back end, for --print-*:\n";
    list.extend(backend::PASSES.iter().map(|&it| row(it, &[])));
    list
}

/// A completion script that knows the names of the passes too.
pub(crate) fn completions(shell: Shell, registry: &Registry) -> String {
    let names =
        PossibleValuesParser::new(all_passes(registry).map(|it| PossibleValue::new(it.name)));
    let mut command = Arguments::command().mut_args(|option| match option.get_value_names() {
        Some([name]) if name == "PASSES" => option.value_parser(names.clone()),
        _ if option.get_id() == "passes" => {
            let names = registry.passes().iter().map(|pass| pass.info().name);
            option.value_parser(PossibleValuesParser::new(names))
        }
        _ => option,
    });
    let mut script = Vec::new();
    let name = program_name(std::env::args_os().next().as_ref());
    clap_complete::generate(shell, &mut command, name, &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
