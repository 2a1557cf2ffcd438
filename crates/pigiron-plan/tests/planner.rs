//! The planner on its own, with a resolver that knows no files and takes any function.
//! What the plans compute is pinned by the conformance cases.
#![cfg(test)]

use pigiron_plan::{ExprOp, Load, Op, Planner, Resolver, Step};
use pigiron_syntax::ast::{Command, StatementKind};
use pigiron_syntax::limits::STACK_BYTES;
use pigiron_syntax::{Diagnostic, File, Host, Reader};
use pigiron_types::{Argument, BindError, Binding, Content, Field, FunctionRef, Shape, Type};

struct Offline;

impl Resolver for Offline {
    fn has_function(&self, _: &str) -> bool {
        true
    }

    fn function(&self, function: &FunctionRef, arguments: &[Argument]) -> Result<Binding, BindError> {
        let parameters = arguments.iter().map(|argument| argument.field.ty.clone()).collect();
        let result = Field::unnamed(Type::Long);
        Ok(Binding { function: function.clone(), parameters, result, volatile: false, aggregate: false })
    }

    fn load(
        &self,
        location: &str,
        _: Option<&FunctionRef>,
        _: Option<&[pigiron_types::Field]>,
    ) -> Result<Load, BindError> {
        Ok(Load::whole(
            location.into(),
            "/".into(),
            FunctionRef::new("PigStorage"),
            Shape::Ragged(Content::Raw),
        ))
    }
}

impl Host for Offline {
    fn permit(&mut self, _: &str) -> Result<(), String> {
        Ok(())
    }

    fn shell(&mut self, _: &str) -> Result<String, String> {
        Err("no shell".into())
    }

    fn import(&mut self, _: &str) -> Result<File, String> {
        Err("no files".into())
    }
}

/// The planner after a script of assignments and DESCRIBEs, and the last line described.
fn plan(script: &str) -> Result<(Planner, String), Diagnostic> {
    let (mut reader, mut planner, mut described) = (Reader::default(), Planner::default(), String::new());
    let mut script = reader.open(&File::new("t.pig", script), &mut Offline)?;
    while let Some(statement) = reader.next(&mut script, &mut Offline)? {
        match statement.kind {
            StatementKind::Assign(alias, relation) => planner.assign(alias.as_ref(), &relation, &Offline)?,
            StatementKind::Command(Command::Describe(relation)) => {
                described = planner.describe(&relation, &Offline)?
            }
            other => return Err(Diagnostic::general(format!("unexpected {other:?}"))),
        }
    }
    Ok((planner, described))
}

const SALES: &str = "s = LOAD 's' AS (shop:chararray, qty:int, raw, t:(x:int, y:long), m:[]);";

fn describe(statements: &str) -> Result<String, Diagnostic> {
    plan(&format!("{SALES} {statements} DESCRIBE @;")).map(|(_, described)| described)
}

#[test]
fn names_and_types_of_generated_fields() {
    assert_eq!(
        describe("o = FOREACH s GENERATE (long)qty, raw + raw, raw + 1f, FLATTEN(t), t.(y, x), m#'k';")
            .unwrap(),
        "o: {qty: long,double,float,t::x: int,t::y: long,t_y_x: (y: long,x: int),bytearray}"
    );
    assert_eq!(describe("o = FOREACH s GENERATE qty, FLATTEN(m);").unwrap(), "Schema for o unknown.");
}

#[test]
fn a_foreach_without_bags_is_one_projection() {
    let (planner, _) =
        plan(&format!("{SALES} o = FOREACH s {{ n = raw + qty; GENERATE n, FLATTEN(t); }}")).unwrap();
    let made: Vec<_> = planner.plan().iter().filter(|(_, relation)| &*relation.origin.alias == "o").collect();
    let [(_, relation)] = made[..] else { panic!("{made:?}") };
    let Op::Step(_, Step::Project(exprs)) = &relation.op else { panic!("{relation:?}") };
    assert_eq!((&exprs[0].args[0].op, &exprs[0].args[0].ty), (&ExprOp::Cast(Some("raw".into())), &Type::Int));
}

#[test]
fn errors_say_what_to_write() {
    let help = |statements| describe(statements).unwrap_err().help.unwrap();
    assert_eq!(help("o = FOREACH s GENERATE shpo;"), "did you mean `shop`?");
    assert_eq!(help("o = FOREACH s GENERATE shop + shop;"), "CONCAT joins text");
    assert!(help("o = FOREACH (GROUP s ALL) GENERATE SUM(qty);").contains("write `s.qty`"));
    assert_eq!(
        help("c = FOREACH s GENERATE qty; o = FILTER (CROSS s, c) BY qty > 1;"),
        "write `s::qty` or `c::qty`"
    );
}

#[test]
fn a_type_error_waits_until_its_relation_is_needed() {
    let (mut planner, _) =
        plan(&format!("{SALES} bad = FILTER s BY shop > 1; worse = LIMIT bad 1;")).unwrap();
    assert_eq!(planner.take_unreported().len(), 1);
    assert!(describe("bad = FILTER s BY shop > 1; worse = LIMIT bad 1;").is_err());
    assert!(plan(&format!("{SALES} bad = FILTER nothing BY qty > 1;")).is_err());
}

fn on_session_stack(test: fn()) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test).unwrap().join().unwrap();
}

#[test]
fn growth_without_bound_meets_a_limit() {
    on_session_stack(|| {
        let scripts = [
            format!("o = FOREACH s GENERATE qty{};", " + qty".repeat(100_000)),
            format!("o = FOREACH s {{ n = qty; {} GENERATE n; }}", "n = n + n;".repeat(100)),
            format!("o = FOREACH s {{ n = qty; {} GENERATE n; }}", "n = -n;".repeat(10_000)),
            format!("o = FOREACH s GENERATE t{};", ".(x, y)".repeat(100)),
            "o = FOREACH (LOAD 'r') GENERATE $0 .. $2000000000;".to_owned(),
            "s = FOREACH s GENERATE (*), (*);".repeat(100),
            "s = GROUP s ALL;".repeat(2_000),
        ];
        for script in scripts {
            assert!(describe(&script).unwrap_err().message.contains("limit"), "{}", &script[..50]);
        }
    });
}

#[test]
fn wide_schemas_and_long_scripts_are_within_the_limits() {
    on_session_stack(|| {
        let columns =
            |form: fn(usize) -> String, between| (0..2_000).map(form).collect::<Vec<_>>().join(between);
        let wide = format!(
            "a = LOAD 'a' AS ({}); b = FOREACH a GENERATE *; j = JOIN a BY c0, b BY c0; \
             u = UNION ONSCHEMA a, b; o = FOREACH j GENERATE {}, {} AS total;",
            columns(|n| format!("c{n}:int"), ","),
            columns(|n| format!("a::c{n}"), ","),
            columns(|n| format!("b::c{n}"), "+"),
        );
        let long = "s = FOREACH (FILTER s BY qty > 1) GENERATE shop, qty + 1 AS qty;".repeat(5_000);
        assert!(describe(&wide).unwrap().ends_with("a::c1999: int,total: int}"));
        assert_eq!(describe(&long).unwrap(), "s: {shop: chararray,qty: int}");
    });
}
