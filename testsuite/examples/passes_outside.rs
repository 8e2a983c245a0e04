//! Every built-in pass, compiled outside its crate. It builds only while they need nothing private.

use sysyc_middle::{Spacing, Target, VectorWork, analysis, ir, pass};

#[allow(dead_code, unreachable_pub, unused_imports)]
#[path = "../../middle/src/transform/mod.rs"]
mod transform;

fn main() {}
