//! Operators, choices and calls. Each casts its operands to the types that it works in:
//! with `y` untyped, `y + 1` is `(int)y + 1` and `y + y` is a sum of doubles.

use pigiron_syntax::ast::{self, ExprKind};
use pigiron_syntax::{Diagnostic, Span};
use pigiron_types::{Argument, Arithmetic, Comparison, FunctionRef, Literal, Shape, Type};

use super::builder::{Builder, Problem, Result};
use super::coercion::{Written, chosen, compared, content_of, converted, described};
use super::names::Scope;
use super::value::{Value, text, tuple};
use crate::{Call, Expr, ExprOp};

impl Builder<'_> {
    pub fn value(&mut self, expr: &ast::Expr, scope: Scope) -> Result<Value> {
        self.below(1, expr.span, |builder| builder.evaluate(expr, scope))
    }

    /// A list in which `*` and ranges stand for their fields.
    pub fn values<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e ast::Expr>,
        scope: Scope,
    ) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for expr in exprs {
            match &*expr.kind {
                ExprKind::Range(first, last) => values.extend(self.range([first, last], expr.span, scope)?),
                _ => values.push(self.value(expr, scope)?),
            }
        }
        Ok(values)
    }

    pub fn condition(&mut self, expr: &ast::Expr, scope: Scope) -> Result<Expr> {
        let value = unwrapped(self.value(expr, scope)?);
        if *value.ty() != Type::Boolean && !value.ty().is_bytearray() {
            let message = format!("a condition is true or false, but this is {}", described(value.ty()));
            return Err(Problem::mismatch(expr.span, message));
        }
        Ok(value.cast(Type::Boolean).expr)
    }

    fn evaluate(&mut self, expr: &ast::Expr, scope: Scope) -> Result<Value> {
        let span = expr.span;
        let unnamed = match &*expr.kind {
            ExprKind::Column(column) => return self.column(column, scope),
            ExprKind::Parenthesized(inner) => return self.value(inner, scope),
            ExprKind::Members(base, members) => return self.members(base, members, scope),
            ExprKind::Cast(ty, operand) => return cast(self.value(operand, scope)?, ty, span),
            ExprKind::Case { subject, branches, otherwise } => {
                return self.case(subject.as_ref(), branches, otherwise.as_ref(), scope);
            }
            ExprKind::Call(name, arguments) => {
                let arguments = self.values(arguments, scope)?;
                return self.call(&self.planner.function(&FunctionRef::new(&name.text)), arguments, span);
            }
            ExprKind::Invoke { target, method, arguments } => {
                let function =
                    FunctionRef { options: vec![method.text.to_string()], ..FunctionRef::new(super::INVOKE) };
                let arguments = self.values(target.iter().chain(arguments), scope)?;
                return self.call(&function, arguments, span);
            }
            ExprKind::Range(..) => {
                return Err(Diagnostic::new(span, "one value is needed here, not several fields").into());
            }
            ExprKind::Literal(literal) => Expr::literal(literal.clone()),
            ExprKind::BigNumber(digits, ty) => text(digits).cast(ty.clone(), None),
            ExprKind::Lookup(map, key) => self.lookup(map, key.as_deref(), scope)?,
            ExprKind::Tuple(items) => tuple(self.values(items, scope)?),
            ExprKind::Bag(items) => self.bag(items, span, scope)?,
            ExprKind::Map { items, constant } => self.map(items, *constant, span, scope)?,
            ExprKind::Negate(operand) => negate(self.value(operand, scope)?, span)?,
            ExprKind::Arithmetic(first, rest) => self.below(rest.len(), span, |builder| {
                let mut left = builder.value(first, scope)?;
                for (op, right) in rest {
                    left = arithmetic(*op, left, builder.value(right, scope)?, first.span.to(right.span))?
                        .into();
                }
                Ok(left.expr)
            })?,
            ExprKind::Compare(op, left, right) => {
                compare(*op, self.value(left, scope)?, self.value(right, scope)?, span)?
            }
            ExprKind::In(subject, items) => {
                let tests = items.iter().map(|item| self.equals(subject, item, scope));
                junction(ExprOp::Or, tests.collect::<Result<_>>()?)
            }
            ExprKind::Matches(subject, pattern) => {
                let operands = vec![self.matched(subject, scope)?, self.matched(pattern, scope)?];
                Expr::new(ExprOp::Matches, operands, Type::Boolean)
            }
            ExprKind::IsNull(operand) => self.value(operand, scope)?.expr.then(ExprOp::IsNull, Type::Boolean),
            ExprKind::Not(operand) => not(self.condition(operand, scope)?),
            ExprKind::And(operands) => junction(ExprOp::And, self.conditions(operands, scope)?),
            ExprKind::Or(operands) => junction(ExprOp::Or, self.conditions(operands, scope)?),
        };
        Ok(unnamed.into())
    }

    fn conditions(&mut self, exprs: &[ast::Expr], scope: Scope) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.condition(expr, scope)).collect()
    }

    /// One test of IN or CASE. Each has its own cast of the subject.
    fn equals(&mut self, subject: &ast::Expr, item: &ast::Expr, scope: Scope) -> Result<Expr> {
        compare(Comparison::Equal, self.value(subject, scope)?, self.value(item, scope)?, item.span)
    }

    fn matched(&mut self, operand: &ast::Expr, scope: Scope) -> Result<Expr> {
        let value = self.value(operand, scope)?;
        let problem =
            || Problem::mismatch(operand.span, format!("MATCHES needs text, not {}", described(value.ty())));
        match value.ty() {
            Type::CharArray | Type::Bytes | Type::Any => Ok(value.cast(Type::CharArray).expr),
            Type::Tuple(_) => Err(problem().with_help("a constant in parentheses is a tuple; remove them")),
            _ => Err(problem().with_help("cast it with (chararray)")),
        }
    }

    /// Pig nests a CASE into two-way choices, which shows in its casts and in its name. The
    /// outermost is the first branch, or the last one if there is a subject.
    fn case(
        &mut self,
        subject: Option<&ast::Expr>,
        branches: &[(ast::Expr, ast::Expr)],
        otherwise: Option<&ast::Expr>,
        scope: Scope,
    ) -> Result<Value> {
        let mut results = Vec::new();
        let mut conditions = Vec::new();
        for (test, result) in branches {
            conditions.push(match subject {
                Some(subject) => self.equals(subject, test, scope)?,
                None => self.condition(test, scope)?,
            });
            results.push(self.value(result, scope)?);
        }
        results.push(match otherwise {
            Some(otherwise) => self.value(otherwise, scope)?,
            None => Expr::null(Type::Bytes).into(),
        });
        if results.iter().any(|result| !result.ty().is_complex() && !result.ty().is_bytearray()) {
            results = results.into_iter().map(unwrapped).collect();
        }

        let last = branches.len();
        let inside_out: Vec<_> =
            if subject.is_some() { (0..last).collect() } else { (0..last).rev().collect() };
        let mut types: Vec<_> = results.iter().map(|result| result.ty().clone()).collect();
        let (mut ty, mut name) = (types[last].clone(), None);
        for (level, &index) in inside_out.iter().enumerate() {
            ty = chosen(&types[index], &ty).ok_or_else(|| {
                let (this, other) = (described(&types[index]), described(&ty));
                Problem::mismatch(
                    branches[index].1.span,
                    format!("this branch is {this}, but another is {other}"),
                )
                .with_help("cast them to one type")
            })?;
            types[index] = ty.clone();
            if level == 0 {
                types[last] = ty.clone();
            }
            name = results[index].name.clone();
        }

        let mut conditions = conditions.into_iter();
        let arguments = results.into_iter().zip(types).flat_map(|(result, met)| {
            conditions.next().into_iter().chain([result.cast(met).cast(ty.clone()).expr])
        });
        Ok(Value::named(Expr::new(ExprOp::If, arguments.collect(), ty), name))
    }

    pub fn call(&mut self, function: &FunctionRef, values: Vec<Value>, span: Span) -> Result<Value> {
        let argument = |value: &Value| Argument {
            field: value.field(),
            constant: match &value.expr.op {
                ExprOp::Literal(literal) => Some(literal.clone()),
                _ => None,
            },
            spread: value.spread,
        };
        let arguments: Vec<_> = values.iter().map(argument).collect();
        let binding = self.resolver.function(function, &arguments).map_err(|error| Problem {
            diagnostic: Diagnostic::from_binding(span, error),
            deferred: self.resolver.has_function(&function.name),
        })?;
        let call = Call {
            function: binding.function,
            spread: (0..values.len()).filter(|at| values[*at].spread).collect(),
            volatile: binding.volatile,
            aggregate: binding.aggregate,
        };
        let args =
            values.into_iter().zip(binding.parameters).map(|(value, ty)| value.cast(ty).expr).collect();
        Ok(Value::named(Expr::new(ExprOp::Call(call), args, binding.result.ty), binding.result.name))
    }
}

pub(super) fn not(condition: Expr) -> Expr {
    condition.then(ExprOp::Not, Type::Boolean)
}

/// `And` or `Or` of one or more conditions.
pub(super) fn junction(op: ExprOp, mut conditions: Vec<Expr>) -> Expr {
    if conditions.len() == 1 { conditions.remove(0) } else { Expr::new(op, conditions, Type::Boolean) }
}

/// `(2)` is a tuple, but where no tuple can stand it evidently means 2.
pub(super) fn unwrapped(mut value: Value) -> Value {
    match (&value.expr.op, &value.expr.args[..]) {
        (ExprOp::Tuple, [_]) => unwrapped(value.expr.args.remove(0).into()),
        _ => value,
    }
}

fn cast(value: Value, wanted: &Type, span: Span) -> Result<Value> {
    let value = if wanted.is_complex() { value } else { unwrapped(value) };
    let target = converted(value.ty(), wanted, Written::Cast)
        .filter(|ty| *ty != Type::Any || *value.ty() == Type::Any);
    match target {
        Some(ty) => Ok(value.cast(ty)),
        None => Err(cannot_convert(value.ty(), wanted, span)),
    }
}

pub(super) fn cannot_convert(actual: &Type, wanted: &Type, span: Span) -> Problem {
    let problem =
        Problem::mismatch(span, format!("{} cannot be cast to {}", described(actual), described(wanted)));
    match actual {
        Type::Bag(..) if !wanted.is_complex() => {
            problem.with_help("FLATTEN the bag, or aggregate it as MAX does")
        }
        _ => problem,
    }
}

fn negate(operand: Value, span: Span) -> Result<Expr> {
    let operand = unwrapped(operand);
    let ty = if operand.ty().is_bytearray() { Type::Double } else { operand.ty().clone() };
    if !ty.is_number() {
        return Err(Problem::mismatch(span, format!("`-` needs a number, not {}", described(&ty))));
    }
    Ok(operand.cast(ty.clone()).expr.then(ExprOp::Negate, ty))
}

fn arithmetic(op: Arithmetic, left: Value, right: Value, span: Span) -> Result<Expr> {
    let (left, right) = (unwrapped(left), unwrapped(right));
    let ty = compared(left.ty(), right.ty()).map(|ty| if ty.is_bytearray() { Type::Double } else { ty });
    let whole = |ty: &Type| matches!(ty, Type::Int | Type::Long | Type::BigInteger);
    let (wants, fits): (_, &dyn Fn(&Type) -> bool) =
        if op == Arithmetic::Remainder { ("whole numbers", &whole) } else { ("numbers", &Type::is_number) };
    let Some(ty) = ty.filter(fits) else {
        let (a, b) = (described(left.ty()), described(right.ty()));
        let problem = Problem::mismatch(span, format!("`{}` needs {wants}, not {a} and {b}", op.symbol()));
        return Err(match (op, left.ty(), right.ty()) {
            (_, Type::Bag(..), _) | (_, _, Type::Bag(..)) => {
                problem.with_help("FLATTEN the bag, or aggregate it")
            }
            (Arithmetic::Add, Type::CharArray, Type::CharArray) => problem.with_help("CONCAT joins text"),
            _ => problem.with_help("cast the operands, as in (long)x"),
        });
    };
    let operands = vec![left.cast(ty.clone()).expr, right.cast(ty.clone()).expr];
    Ok(Expr::new(ExprOp::Arithmetic(op), operands, ty))
}

pub(super) fn compare(op: Comparison, left: Value, right: Value, span: Span) -> Result<Expr> {
    let (left, right) = match compared(left.ty(), right.ty()) {
        Some(_) => (left, right),
        None => (unwrapped(left), unwrapped(right)),
    };
    // Text that meets a tuple or a map is split into members, but those are not converted.
    let split = |value: Value, other: &Type| match (value.ty(), other) {
        (loose @ (Type::Bytes | Type::Any), _) if value.expr.op != ExprOp::Literal(Literal::Null) => {
            let content = content_of(loose);
            match other {
                Type::Tuple(_) => value.cast(Type::Tuple(Shape::Ragged(content))),
                Type::Map(_) => value.cast(Type::map(content.ty())),
                _ => value,
            }
        }
        _ => value,
    };
    let left = split(left, right.ty());
    let right = split(right, left.ty());
    let is_equality = matches!(op, Comparison::Equal | Comparison::NotEqual);
    let ty = compared(left.ty(), right.ty()).filter(|ty| match ty {
        Type::Bag(..) => false,
        Type::Tuple(_) | Type::Map(_) | Type::Boolean => is_equality,
        _ => true,
    });
    let Some(ty) = ty else {
        let (a, b) = (described(left.ty()), described(right.ty()));
        return Err(Problem::mismatch(span, format!("`{}` cannot compare {a} with {b}", op.symbol())));
    };
    Ok(Expr::new(ExprOp::Compare(op), vec![left.cast(ty.clone()).expr, right.cast(ty).expr], Type::Boolean))
}
