//! A program applied to some rows: all of a batch, or those that a condition let through.

use std::cell::RefCell;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, UInt32Array, new_empty_array};
use arrow::compute::{is_null, not, take};
use foldhash::HashMap;
use pigiron_plan::ExprOp;
use pigiron_types::Type;
use pigiron_values::{self as values, Column, Value};

use super::{Action, Node, Program, Use, bags, inner, logic};
use crate::batch::Batch;
use crate::error::{EngineError, Result};
use crate::report::{Failed, Loss};

pub struct Frame<'a> {
    pub program: &'a Program,
    pub rows: usize,
    input: Input<'a>,
    /// The values of shared nodes.
    computed: RefCell<HashMap<usize, Column>>,
}

enum Input<'a> {
    Batch(&'a Batch),
    Rows(&'a Frame<'a>, UInt32Array),
}

impl<'a> Frame<'a> {
    pub fn whole(program: &'a Program, batch: &'a Batch) -> Frame<'a> {
        Frame { program, rows: batch.rows, input: Input::Batch(batch), computed: RefCell::default() }
    }

    pub fn narrow(&'a self, rows: UInt32Array) -> Frame<'a> {
        Frame {
            program: self.program,
            rows: rows.len(),
            input: Input::Rows(self, rows),
            computed: RefCell::default(),
        }
    }

    pub fn array(&self, node: usize) -> Result<ArrayRef> {
        Ok(self.column(node)?.into_array(self.rows)?)
    }

    pub fn column(&self, at: usize) -> Result<Column> {
        let node = &self.program.nodes[at];
        if let Some(known) = self.known(at)? {
            return Ok(known);
        }
        let value = self.compute(node)?;
        if node.is_shared {
            self.computed.borrow_mut().insert(at, value.clone());
        }
        Ok(value)
    }

    /// A value that needs no computing: a constant, an input column, or one that this frame or a wider one has.
    fn known(&self, at: usize) -> Result<Option<Column>> {
        let node = &self.program.nodes[at];
        if let Some(value) = node.is_shared.then(|| self.computed.borrow().get(&at).cloned()).flatten() {
            return Ok(Some(value));
        }
        Ok(match (&node.action, &self.input) {
            (Action::Constant(value), _) => Some(Column::Constant(value.clone())),
            (Action::Plain(ExprOp::Column(column)), Input::Batch(batch)) => {
                Some(Column::Array(batch.columns[*column].clone()))
            }
            _ if self.rows == 0 => Some(Column::Array(new_empty_array(&values::arrow_type(&node.ty)))),
            (_, Input::Batch(_)) => None,
            (_, Input::Rows(wider, rows)) => match wider.known(at)? {
                Some(Column::Array(array)) => Some(Column::Array(take(&array, rows, None)?)),
                other => other,
            },
        })
    }

    fn compute(&self, node: &Node) -> Result<Column> {
        let columns = || node.args.iter().map(|arg| self.column(*arg)).collect::<Result<Vec<_>>>();
        let array = match &node.action {
            Action::Constant(value) => return Ok(Column::Constant(value.clone())),
            Action::Call(kernel, Use::Members) => kernel.call_for_members(&columns()?, self.rows)?,
            Action::Call(kernel, _) => kernel.call(&columns()?, self.rows)?,
            Action::Nested(step) => step.apply(&self.array(node.args[0])?, &node.ty)?,
            Action::Matches(matcher) => self.binary(node, |text, pattern| matcher.matches(text, pattern))?,
            Action::Plain(op) => self.plain(op, node)?,
        };
        Ok(Column::Array(array))
    }

    fn plain(&self, op: &ExprOp, node: &Node) -> Result<ArrayRef> {
        let first = || self.array(node.args[0]);
        let all = || node.args.iter().map(|arg| self.array(*arg)).collect::<Result<Vec<_>>>();
        Ok(match op {
            ExprOp::Cast(field) => self.cast(&first()?, &node.ty, field.as_deref())?,
            ExprOp::Arithmetic(op) => {
                self.binary(node, |left, right| values::arithmetic(*op, left, right))?
            }
            ExprOp::Compare(op) => self.binary(node, |left, right| values::compare(*op, left, right))?,
            ExprOp::Negate => values::negate(&first()?)?,
            ExprOp::And => Arc::new(logic::chain(self, &node.args, false)?),
            ExprOp::Or => Arc::new(logic::chain(self, &node.args, true)?),
            ExprOp::Not => Arc::new(not(first()?.as_boolean())?),
            ExprOp::IsNull => Arc::new(is_null(&first()?)?),
            ExprOp::If => logic::choose(self, &node.args, &node.ty)?,
            ExprOp::Assert(message) => {
                let condition = first()?;
                if condition.as_boolean().true_count() < self.rows {
                    return Err(EngineError::new(format!("assertion violated: {message}")));
                }
                condition
            }
            ExprOp::Line { delimiter, ragged } => {
                values::RowWriter::store(*delimiter).lines_of(&all()?, *ragged)?
            }
            ExprOp::Tuple => values::tuple_array(all()?, None),
            ExprOp::Member(index) => values::member(&first()?, *index)?,
            ExprOp::Tail(from) => values::tail(&first()?, *from)?,
            ExprOp::Concat => values::concat(&all()?)?,
            ExprOp::Lookup(key) => values::lookup(&first()?, key)?,
            ExprOp::Entries => values::entries(&first()?)?,
            ExprOp::Rows => values::rows(&first()?)?,
            ExprOp::OrEmpty => values::or_empty(&first()?)?,
            ExprOp::NestedCross => bags::cross(&all()?, &node.ty)?,
            ExprOp::Column(_)
            | ExprOp::Literal(_)
            | ExprOp::Scalar(_)
            | ExprOp::Matches
            | ExprOp::Call(_)
            | ExprOp::Nested(_) => {
                return Err(EngineError::internal("an expression was not compiled"));
            }
        })
    }

    fn binary(
        &self,
        node: &Node,
        kernel: impl Fn(&Column, &Column) -> values::Result<ArrayRef>,
    ) -> Result<ArrayRef> {
        let (left, right) = (self.column(node.args[0])?, self.column(node.args[1])?);
        let result = kernel(&left, &right)?;
        match (&left, &right) {
            (Column::Constant(_), Column::Constant(_)) => Ok(Column::Constant(result).into_array(self.rows)?),
            _ => Ok(result),
        }
    }

    fn cast(&self, array: &ArrayRef, ty: &Type, field: Option<&str>) -> Result<ArrayRef> {
        let converted = values::cast(array, ty, &self.program.settings)?;
        if converted.failures > 0 {
            let value =
                converted.first_failure.map(|row| Value::at(array, row).to_string()).unwrap_or_default();
            let (origin, field) = (&self.program.origin, field.unwrap_or("an expression").to_owned());
            self.program.tally.failed(Failed {
                origin,
                loss: Loss::Values { field, ty: ty.clone() },
                count: converted.failures,
                value,
                place: None,
            });
        }
        Ok(converted.array)
    }

    /// The value for the rows of `reached`, with how to find a row in it.
    pub fn guarded(&self, node: usize, reached: &arrow::buffer::BooleanBuffer) -> Result<(ArrayRef, Spread)> {
        if !self.program.nodes[node].needs_guard || reached.count_set_bits() == self.rows {
            let column = self.column(node)?;
            let spread =
                if matches!(column, Column::Constant(_)) { Spread::Constant } else { Spread::AllRows };
            return Ok((inner(&column).clone(), spread));
        }
        Ok((self.narrow(reached.set_indices_u32().collect()).array(node)?, Spread::ReachedRows))
    }
}

#[derive(Clone, Copy)]
pub enum Spread {
    Constant,
    AllRows,
    ReachedRows,
}
