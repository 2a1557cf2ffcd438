//! Every example in `docs/functions.md` prints what the page says.

use libtest_mimic::Trial;

use crate::sandbox::Sandbox;

pub fn trials() -> Vec<Trial> {
    let trial = |(index, example): (usize, pigiron_functions::Example)| {
        Trial::test(format!("function_examples::{index}_{}", example.function), move || {
            let script = format!(
                "{}\nrow = LOAD 'one.txt' AS (n:int);\nresult = FOREACH row GENERATE {};\nDUMP result;",
                example.setup, example.expression
            );
            let printed = Sandbox::new().file("one.txt", "1\n").script(&script).success();
            assert_eq!(printed, format!("({})\n", example.prints));
            Ok(())
        })
    };
    pigiron_functions::examples().enumerate().map(trial).collect()
}
