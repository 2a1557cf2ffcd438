//! Every test that runs the `pigiron` binary, in one executable so that it links once.
//!
//! A module of ordinary tests lists its functions with [`tests!`] and gets a line in `main`.
#![cfg(test)]

/// Defines a module's `trials()` from functions that panic when they fail.
macro_rules! tests {
    ($($test:ident),* $(,)?) => {
        pub fn trials() -> Vec<libtest_mimic::Trial> {
            let module = module_path!().trim_start_matches("integration::");
            vec![$(libtest_mimic::Trial::test(format!("{module}::{}", stringify!($test)), || {
                $test();
                Ok(())
            })),*]
        }
    };
}

mod audit;
mod binary_formats;
mod command_line;
mod conformance;
mod diff;
mod errors;
mod findings;
mod function_examples;
mod inspection;
mod memory;
mod output;
mod piped;
mod plans;
mod random_scripts;
mod remote;
mod restrictions;
mod sandbox;
mod snapshot;
mod stored;
mod text_formats;
mod udfs;

fn main() {
    let trials = [
        audit::trials(),
        binary_formats::trials(),
        command_line::trials(),
        conformance::trials(),
        diff::trials(),
        errors::trials(),
        findings::trials(),
        function_examples::trials(),
        inspection::trials(),
        memory::trials(),
        output::trials(),
        piped::trials(),
        plans::trials(),
        random_scripts::trials(),
        remote::trials(),
        restrictions::trials(),
        stored::trials(),
        text_formats::trials(),
        udfs::trials(),
    ];
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}
